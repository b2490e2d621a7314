//! Routes on a map of the Moving AI benchmarks: 8 neighbours, diagonals of √2, no corner cutting.

use std::f64::consts::SQRT_2;
use std::fs;

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{nanoseconds, script};

const ROUNDS: usize = 5;
/// The published lengths add up a √2 of limited precision.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Scenario {
    ends: [usize; 4],
    length: f64,
}

fn read(map: &str, scenarios: &str) -> (Vec<String>, Vec<Scenario>) {
    let text = |path| fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let scenario = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        let ends = [4, 5, 6, 7].map(|field| fields[field].parse().unwrap());
        Scenario { ends, length: fields[8].parse().unwrap() }
    };
    let rows = text(map).lines().skip(4).map(str::to_owned).collect();
    (rows, text(scenarios).lines().skip(1).map(scenario).collect())
}

/// Runs the script, and gives the seconds of building and of routing, and its largest error.
fn run_script(rows: &[String], scenarios: &[Scenario]) -> [f64; 3] {
    let line = |scenario: &Scenario| scenario.ends.map(|number| number.to_string()).join(" ");
    let trips: Vec<String> = scenarios.iter().map(line).collect();
    let output = script::run("maze.sy", &[&rows.join("\n"), &trips.join("\n")]);
    let numbers: Vec<f64> = output.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(numbers.len(), 2 + scenarios.len());
    let errors = scenarios.iter().zip(&numbers[2..]).map(|(scenario, &cost)| error(scenario, cost));
    [numbers[0], numbers[1], errors.fold(0.0, f64::max)]
}

fn error(scenario: &Scenario, cost: f64) -> f64 {
    let error = (cost - scenario.length).abs();
    assert!(error < TOLERANCE, "{:?} costs {cost}, not {}", scenario.ends, scenario.length);
    error
}

/// Checks every scenario against its published length.
pub fn check(map: &str, scenarios: &str) {
    let (rows, scenarios) = read(map, scenarios);
    let [_, seconds, error] = run_script(&rows, &scenarios);
    println!("{} routes are right, to {error:.1e}, in {seconds:.0} s", scenarios.len());
}

/// Times a sample of all scenarios, and the shortest ones.
pub fn race(map: &str, scenarios: &str) {
    let (rows, scenarios) = read(map, scenarios);
    let graph = build(&rows);
    let node = |x, y| NodeIndex::new(y * rows[0].len() + x);
    let sample: Vec<Scenario> = scenarios.iter().copied().step_by(200).collect();
    let near: Vec<Scenario> = scenarios.iter().copied().filter(|s| s.length < 12.0).collect();
    for (name, scenarios) in [("every 200th", sample), ("shorter than 12", near.repeat(100))] {
        let [mut building, mut ours, mut theirs] = [f64::MAX; 3];
        for _ in 0..ROUNDS {
            let [built, routed, _] = run_script(&rows, &scenarios);
            building = building.min(built);
            ours = ours.min(routed * 1e6 / scenarios.len() as f64);
            let time = nanoseconds(scenarios.len(), |index| {
                let [x, y, goal_x, goal_y] = scenarios[index].ends;
                let goal = node(goal_x, goal_y);
                let costs = dijkstra(&graph, node(x, y), Some(goal), |edge| *edge.weight());
                error(&scenarios[index], costs[&goal]);
            });
            theirs = theirs.min(time / 1e3);
        }
        println!(
            "{name:16} graph {ours:9.1} µs   petgraph {theirs:9.1} µs   {:.2}x   \
             ({} exits connected in {:.0} ms; best of {ROUNDS})",
            theirs / ours,
            graph.edge_count(),
            building * 1e3,
        );
    }
}

fn build(rows: &[String]) -> DiGraph<(), f64> {
    let (width, mut graph) = (rows[0].len(), DiGraph::new());
    let is_free =
        |x: usize, y: usize| rows.get(y).and_then(|row| row.as_bytes().get(x)) == Some(&b'.');
    let nodes: Vec<NodeIndex> = (0..width * rows.len()).map(|_| graph.add_node(())).collect();
    for (from, way) in (0..nodes.len()).flat_map(|from| (0..9).map(move |way| (from, way))) {
        let (x, y) = (from % width, from / width);
        let (tx, ty) = ((x + way % 3).wrapping_sub(1), (y + way / 3).wrapping_sub(1));
        if way != 4 && is_free(x, y) && is_free(tx, ty) && is_free(tx, y) && is_free(x, ty) {
            let cost = if tx != x && ty != y { SQRT_2 } else { 1.0 };
            graph.add_edge(nodes[from], nodes[ty * width + tx], cost);
        }
    }
    graph
}
