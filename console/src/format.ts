// Counts, sizes and times, for people.
import type { Counter } from "./api";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value: number): string => WHOLE.format(value);
export const compact = (value: number): string => COMPACT.format(value);

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function bytes(value: number): string {
  const units = ["B", "KB", "MB", "GB", "TB", "PB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  return `${THREE_DIGITS.format(value / 1024 ** power)} ${units[power]}`;
}

export function duration(microseconds: number): string {
  if (microseconds < 1e3) {
    return `${count(microseconds)} µs`;
  }
  if (microseconds < 1e6) {
    return `${THREE_DIGITS.format(microseconds / 1e3)} ms`;
  }
  const seconds = microseconds / 1e6;
  return seconds < 60
    ? `${THREE_DIGITS.format(seconds)} s`
    : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function counterValue({ unit, value }: Counter): string {
  if (unit === "nanoseconds") {
    return duration(value / 1e3);
  }
  return unit === "bytes" ? bytes(value) : count(value);
}

/** In the browser's zone, and without the date if that is today's. */
export function moment(microseconds: number): string {
  const time = new Date(microseconds / 1e3);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, {
    dateStyle: isToday ? undefined : "medium",
    timeStyle: "medium",
  });
}

export function isNumeric(type: string): boolean {
  return /^((tiny|small|big|large)?int|float|double|decimal)\b/.test(type);
}
