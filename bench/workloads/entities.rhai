// Stresses dynamic dispatch with spawning and despawning: N frames of five kinds of entity behind one interface.
// Each entity holds its `update`, a closure that shares the world and tells whether the entity lives on.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

let rng = 42;
let hero_x = 0.0;
let hero_y = 0.0;
let hits = 0;
let score = 0;
let born = [];

let pickup = || {
    this.life -= 1;
    if this.life > 0 { return true; }
    score += this.value;
    false
};

let walker = || {
    let dx = hero_x - this.x;
    let dy = hero_y - this.y;
    let dist = sqrt(dx * dx + dy * dy);
    this.life -= 1;
    if dist < 4.0 || this.life <= 0 {
        born.push(#{ update: pickup, value: 1 + rng.rand(9), life: 60 });
        return false;
    }
    let k = this.speed / dist;
    this.x += dx * k;
    this.y += dy * k;
    true
};

let spawner = || {
    this.timer -= 1;
    if this.timer <= 0 {
        this.timer = 10 + rng.rand(20);
        let speed = 0.5 + rng.rand(8) / 8.0;
        born.push(#{ update: walker, x: this.x, y: this.y, speed: speed, life: 100 + rng.rand(200) });
    }
    true
};

let bullet = || {
    this.x += this.vx;
    this.y += this.vy;
    this.life -= 1;
    let dx = hero_x - this.x;
    let dy = hero_y - this.y;
    if dx * dx + dy * dy < 100.0 {
        hits += 1;
        return false;
    }
    this.life > 0
};

let turret = || {
    this.heat += 1;
    if this.heat >= this.period {
        this.heat = 0;
        let vx = (hero_x - this.x) / 32.0;
        let vy = (hero_y - this.y) / 32.0;
        born.push(#{ update: bullet, x: this.x, y: this.y, vx: vx, vy: vy, life: 48 });
    }
    true
};

fn coordinate() {
    this.rand(512).to_float()
}

for i in 0..100 {
    born.push(#{ update: spawner, x: rng.coordinate(), y: rng.coordinate(), timer: rng.rand(20) });
    born.push(#{ update: turret, x: rng.coordinate(), y: rng.coordinate(), heat: 0, period: 4 + rng.rand(12) });
}

let live = [];
let updates = 0;
for now in 1..=N {
    hero_x = 128.0 + now % 512 / 2.0;
    hero_y = 128.0 + now % 1024 / 4.0;
    live.append(born.drain(0, born.len));
    let count = live.len;
    updates += count;
    let i = 0;
    while i < count {
        if live[i].update() {
            i += 1;
        } else {
            let last = live.pop();
            count -= 1;
            if i < count { live[i] = take(last); }
        }
    }
}
print(`${updates} ${live.len} ${hits} ${score}`);
