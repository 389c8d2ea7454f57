// Prints the CPU time of each of its phases.
const seconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const sink = [0]; // so that no result is optimised away

function leaf(n) {
  return n < 2 ? 1 : leaf(n - 1) + leaf(n - 2);
}

function middle(n) {
  return leaf(n) + 1;
}

function align(until) {
  while (seconds() < until) {
    let sum = 0;
    for (let i = 1; i < 1e6; i++) {
      sum += 1 / i;
    }
    sink[0] += sum;
  }
}

function recurse(until) {
  while (seconds() < until) {
    sink[0] += middle(24);
  }
}

const start = seconds();
align(start + 1.0);
const between = seconds();
recurse(between + 0.6);
console.log(`align ${between - start}\nleaf ${seconds() - between}`);
