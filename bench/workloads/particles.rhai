// Stresses 3-vector arithmetic in an array of records: N steps of 2000 particles bouncing in a box.
// Rhai has no vectors, so the lanes are fields.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

fn step(gx, gy, gz) {
    const WALL = 32.0;
    const DT = 0.25;
    let bounces = 0;
    this.vx += gx * DT;
    this.vy += gy * DT;
    this.vz += gz * DT;
    this.x += this.vx * DT;
    this.y += this.vy * DT;
    this.z += this.vz * DT;
    if this.y < 0.0 {
        this.vy = this.launch;
        bounces += 1;
    }
    if this.x < -WALL || this.x > WALL {
        this.vx = -this.vx;
        bounces += 1;
    }
    if this.z < -WALL || this.z > WALL {
        this.vz = -this.vz;
        bounces += 1;
    }
    bounces
}

fn spread(reach) {
    (this.rand(2 * reach + 1) - reach) / 64.0
}

const COUNT = 2000;
let rng = 42;
let particles = [];
for i in 0..COUNT {
    particles.push(#{
        x: rng.spread(2000), y: rng.rand(2000) / 64.0, z: rng.spread(2000),
        vx: rng.spread(128), vy: rng.spread(128), vz: rng.spread(128),
        launch: (64 + rng.rand(128)) / 64.0,
    });
}
let bounces = 0;
for round in 0..N {
    for i in 0..COUNT { bounces += particles[i].step(0.0, -0.0625, 0.0); }
}

let sum = 0;
for p in particles { sum += floor((p.x + 2.0 * p.y + 3.0 * p.z) * 256.0).to_int(); }
print(`${bounces} ${sum}`);
