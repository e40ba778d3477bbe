// From values to pixels.

export interface Scale {
  at: (value: number) => number;
  /** Round values that cover the range. */
  ticks: number[];
}

const TICKS = 5;

/** From `least` at `start` to `most` at `end`. If they are equal, it is the middle. */
export function linear(least: number, most: number, start: number, end: number): Scale["at"] {
  return (value) => start + (end - start) * (most > least ? (value - least) / (most - least) : 0.5);
}

/** For the values, which are finite, and for zero. */
export function fromZero(values: number[], start: number, end: number): Scale {
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const rough = most / TICKS - least / TICKS || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const last = Math.max(Math.ceil(most / step), first + 1);
  return {
    at: linear(first * step, last * step, start, end),
    ticks: Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step),
  };
}
