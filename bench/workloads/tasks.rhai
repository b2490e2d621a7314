// Stresses coroutine switching: N ticks of 25*N tasks (at most 10,000), each yielding every tick from a nested call.
// Rhai has no coroutines, so each actor is a state machine that is updated once a tick.

fn rand(n) {
    this = this * 16807 % 2147483647;
    this % n
}

let rng = 42;
let actors = [];
for i in 0..min(10_000, 25 * N) {
    actors.push(#{ x: rng.rand(32), steps: 0, trips: 0, state: "choose", target: 0, rest: 0 });
}

let patrol = || {
    loop {
        switch this.state {
            "choose" => {
                this.target = rng.rand(32);
                this.state = "walk";
            }
            "walk" => {
                if this.x != this.target {
                    this.x += if this.x < this.target { 1 } else { -1 };
                    this.steps += 1;
                    return;
                }
                this.rest = 1 + rng.rand(4);
                this.state = "idle";
            }
            "idle" => {
                if this.rest > 0 {
                    this.rest -= 1;
                    return;
                }
                this.trips += 1;
                this.state = "choose";
            }
        }
    }
};
for tick in 0..N { actors.for_each(patrol); }

let place = 0;
let steps = 0;
let trips = 0;
for actor in actors {
    place += actor.x;
    steps += actor.steps;
    trips += actor.trips;
}
print(`${place} ${steps} ${trips}`);
