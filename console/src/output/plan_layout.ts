// Places a plan's operators as a tree. Each leaf has a lane of its own, and an operator stands in
// the middle above its inputs.
import type { Operator } from "../api";

export const BOX_WIDTH = 244;
const BOX_HEIGHT = 52;
/** For each line about pruning. */
const LINE_HEIGHT = 17;
const GAP = { across: 22, down: 22 };

export interface Box {
  /** Its position in the plan. */
  index: number;
  operator: Operator;
  /** What it did not have to read. */
  pruning: string[];
  inputs: Box[];
  x: number;
  y: number;
  height: number;
}

export interface Layout {
  boxes: Box[];
  width: number;
  height: number;
}

export function layOut(operators: Operator[], pruningOf: (of: Operator) => string[]): Layout {
  const ancestors: Box[] = [];
  const boxes = operators.map((operator, index) => {
    const parent = ancestors[operator.depth - 1];
    const pruning = pruningOf(operator);
    const y = parent ? parent.y + parent.height + GAP.down : 0;
    const height = BOX_HEIGHT + pruning.length * LINE_HEIGHT;
    const box: Box = { index, operator, pruning, inputs: [], x: 0, y, height };
    parent?.inputs.push(box);
    ancestors[operator.depth] = box;
    return box;
  });
  const leaves = boxes.filter(({ inputs }) => inputs.length === 0);
  for (const [lane, leaf] of leaves.entries()) {
    leaf.x = lane * (BOX_WIDTH + GAP.across);
  }
  for (const box of boxes.toReversed()) {
    const [first, last] = [box.inputs[0], box.inputs.at(-1)];
    box.x = first && last ? (first.x + last.x) / 2 : box.x;
  }
  return {
    boxes,
    width: leaves.length * (BOX_WIDTH + GAP.across) - GAP.across,
    height: leaves.reduce((most, leaf) => Math.max(most, leaf.y + leaf.height), 0),
  };
}
