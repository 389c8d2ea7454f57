// Call trees, as /api/v1/trees gives them, and the ways in which the pages turn them.

/**
 * @typedef {object} TreeAnswer
 * @property {number} start the run's
 * @property {number} ranks that it rests on
 * @property {number | null} slice_s
 * @property {{name: string, library: string | null, group: string}[]} functions
 * @property {Call[]} calls each followed by its callees
 */

/** @typedef {{depth: number, function: number, self_s: number, slices_s: number[] | null}} Call */

/**
 * @typedef {object} Frame
 * @property {string} id stays the same as long as the path to it does
 * @property {string} name
 * @property {string | null} library
 * @property {string} group
 * @property {Frame | null} parent
 * @property {Map<string, Frame>} children
 * @property {number} self seconds
 * @property {number} total
 * @property {number} baseSelf the same in the tree that it is compared with, or 0
 * @property {number} baseTotal
 */

/** @typedef {Pick<Frame, "name" | "library" | "group">} Named */

/** @param {string} text */
function shortHash(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = (hash * 131 + text.charCodeAt(i)) % 68_719_476_731;
  }
  return hash.toString(36);
}

/**
 * @param {Named} named
 * @param {Frame | null} parent
 * @returns {Frame}
 */
function newFrame({ name, library, group }, parent) {
  const id = parent ? shortHash(`${parent.id} ${name} ${library}`) : "all";
  const times = { self: 0, total: 0, baseSelf: 0, baseTotal: 0 };
  return { id, name, library, group, parent, children: new Map(), ...times };
}

function newRoot() {
  return newFrame({ name: "all", library: null, group: "ETC" }, null);
}

/** @param {Named} named */
function keyOf({ name, library }) {
  return `${name}\n${library}`;
}

/**
 * @param {Frame} parent
 * @param {Named} named
 * @param {string} [key]
 */
function childOf(parent, named, key = keyOf(named)) {
  const child = parent.children.get(key) ?? newFrame(named, parent);
  parent.children.set(key, child);
  return child;
}

/**
 * Outermost first, without the root.
 * @param {Frame} frame
 * @returns {Frame[]}
 */
export function pathTo(frame) {
  const path = [];
  for (let outer = frame; outer.parent; outer = outer.parent) {
    path.push(outer);
  }
  return path.reverse();
}

/**
 * The frame and all below it, callers before their callees.
 * @param {Frame} top
 */
export function framesOf(top) {
  const frames = [top];
  for (const frame of frames) {
    frames.push(...frame.children.values());
  }
  return frames;
}

/** @param {Frame} root */
function withTotals(root) {
  for (const frame of framesOf(root).reverse()) {
    frame.total += frame.self;
    frame.baseTotal += frame.baseSelf;
    if (frame.parent) {
      frame.parent.total += frame.total;
      frame.parent.baseTotal += frame.baseTotal;
    }
  }
  return root;
}

/**
 * @param {Frame} root
 * @param {TreeAnswer} answer
 * @param {(frame: Frame, call: Call) => void} add
 * @param {(named: Named) => string} key
 */
function addCalls(root, { calls, functions }, add, key = keyOf) {
  const path = [root];
  for (const call of calls) {
    const named = functions[call.function];
    path[call.depth + 1] = childOf(path[call.depth], named, key(named));
    add(path[call.depth + 1], call);
  }
}

/**
 * @param {TreeAnswer} answer
 * @param {[number, number] | null} [slices] only the timeline's from the first to before the second
 */
export function buildTree(answer, slices) {
  const root = newRoot();
  addCalls(root, answer, (frame, call) => {
    const parts = slices ? (call.slices_s ?? []).slice(...slices) : [call.self_s];
    frame.self += parts.reduce((sum, part) => sum + part, 0);
  });
  return withTotals(root);
}

/**
 * One tree of two runs. Frames match by name alone, as a library's file name has its version in it.
 * @param {TreeAnswer} base
 * @param {TreeAnswer} answer
 */
export function compareTrees(base, answer) {
  const root = newRoot();
  addCalls(root, answer, (frame, call) => (frame.self += call.self_s), ({ name }) => name);
  addCalls(root, base, (frame, call) => (frame.baseSelf += call.self_s), ({ name }) => name);
  return withTotals(root);
}

/**
 * Starts from the functions in which time was spent, and leads to their callers.
 * @param {Frame} tree
 */
export function invert(tree) {
  const root = newRoot();
  for (const frame of framesOf(tree).filter(({ self, baseSelf }) => self + baseSelf > 0)) {
    const end = pathTo(frame).reduceRight((parent, named) => childOf(parent, named), root);
    end.self += frame.self;
    end.baseSelf += frame.baseSelf;
  }
  return withTotals(root);
}

/**
 * Each function's time in the whole tree. Recursion counts once.
 * @param {Frame} tree
 */
export function functionsOf(tree) {
  const sums = newRoot();
  for (const frame of framesOf(tree).filter(({ parent, total }) => parent && total > 0)) {
    const sum = childOf(sums, frame);
    const reentered = pathTo(frame).some((outer) => outer !== frame && keyOf(outer) === keyOf(sum));
    sum.self += frame.self;
    sum.total += reentered ? 0 : frame.total;
  }
  return [...sums.children.values()];
}

/**
 * The time in the frames that pass, and below them.
 * @param {Frame} frame
 * @param {(frame: Frame) => boolean} passes
 * @returns {number}
 */
export function timeUnder(frame, passes) {
  if (passes(frame)) {
    return frame.total;
  }
  return [...frame.children.values()].reduce((sum, child) => sum + timeUnder(child, passes), 0);
}
