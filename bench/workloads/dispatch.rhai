// Stresses multiway branching: a little stack machine sums the Collatz chain lengths of 1..N.
// The cases of a `switch` must be literals.

const PUSH = 0; const LOAD = 1; const STORE = 2; const DUP = 3;
const ADD = 4; const SUB = 5; const MUL = 6; const DIV = 7; const MOD = 8; const LESS = 9; const EQUAL = 10;
const JUMP = 11; const JUMP_IF = 12; const JUMP_UNLESS = 13; const INC = 14; const HALT = 15;

let program = [
    [LOAD, 0], [JUMP_UNLESS, 37], [LOAD, 0], [STORE, 1],
    [LOAD, 1], [PUSH, 1], [EQUAL], [JUMP_IF, 32],
    [INC, 2], [LOAD, 1], [PUSH, 2], [MOD], [JUMP_IF, 18],
    [LOAD, 1], [PUSH, 2], [DIV], [STORE, 1], [JUMP, 4],
    [LOAD, 1], [PUSH, 3], [MUL], [PUSH, 1], [ADD], [DUP], [STORE, 1],
    [LOAD, 3], [LESS], [JUMP_IF, 4], [LOAD, 1], [STORE, 3], [INC, 4], [JUMP, 4],
    [LOAD, 0], [PUSH, 1], [SUB], [STORE, 0], [JUMP, 0],
    [HALT],
];
let codes = program.map(|op| op[0]);
let operands = program.map(|op| op.get(1));

let vars = [N, 0, 0, 0, 0];
let stack = [];
stack.pad(8, 0);
let top = -1;
let pc = 0;
let executed = 0;
loop {
    let at = pc;
    pc += 1;
    executed += 1;
    switch codes[at] {
        0 => { top += 1; stack[top] = operands[at]; }
        1 => { top += 1; stack[top] = vars[operands[at]]; }
        2 => { vars[operands[at]] = stack[top]; top -= 1; }
        3 => { stack[top + 1] = stack[top]; top += 1; }
        4 => { top -= 1; stack[top] += stack[top + 1]; }
        5 => { top -= 1; stack[top] -= stack[top + 1]; }
        6 => { top -= 1; stack[top] *= stack[top + 1]; }
        7 => { top -= 1; stack[top] /= stack[top + 1]; }
        8 => { top -= 1; stack[top] %= stack[top + 1]; }
        9 => { top -= 1; stack[top] = if stack[top] < stack[top + 1] { 1 } else { 0 }; }
        10 => { top -= 1; stack[top] = if stack[top] == stack[top + 1] { 1 } else { 0 }; }
        11 => { pc = operands[at]; }
        12 => { if stack[top] != 0 { pc = operands[at]; } top -= 1; }
        13 => { if stack[top] == 0 { pc = operands[at]; } top -= 1; }
        14 => { vars[operands[at]] += 1; }
        15 => { break; }
    }
}
print(`${executed} ${vars[2]} ${vars[3]} ${vars[4]}`);
