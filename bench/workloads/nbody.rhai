// Stresses floating-point arithmetic on object fields: N steps of softened gravity between 8 bodies.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn step(dt) {
    let count = this.len;
    for i in 0..count {
        let a = this[i].take();
        for j in i + 1..count {
            let dx = this[j].x - a.x;
            let dy = this[j].y - a.y;
            let dz = this[j].z - a.z;
            let d2 = dx * dx + dy * dy + dz * dz + 0.5;
            let pull = dt / (d2 * sqrt(d2));
            let on_a = this[j].mass * pull;
            let on_b = a.mass * pull;
            a.vx += dx * on_a;
            a.vy += dy * on_a;
            a.vz += dz * on_a;
            this[j].vx -= dx * on_b;
            this[j].vy -= dy * on_b;
            this[j].vz -= dz * on_b;
        }
        a.x += a.vx * dt;
        a.y += a.vy * dt;
        a.z += a.vz * dt;
        this[i] = take(a);
    }
}

fn spread(scale) {
    (this.rand(2001) - 1000) / scale
}

let rng = 42;
let bodies = [];
for i in 0..8 {
    bodies.push(#{
        x: rng.spread(200.0), y: rng.spread(200.0), z: rng.spread(200.0),
        vx: rng.spread(2000.0), vy: rng.spread(2000.0), vz: rng.spread(2000.0),
        mass: 1.0 + rng.rand(100) / 50.0,
    });
}
for i in 0..N { bodies.step(0.005); }

let place = 0.0;
let kinetic = 0.0;
for b in bodies {
    place += b.x + b.y + b.z;
    kinetic += 0.5 * b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz);
}
print(`${floor(place * 1e6).to_int()} ${floor(kinetic * 1e6).to_int()}`);
