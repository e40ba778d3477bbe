// A quick chart of a result: its numeric columns over one other. Only positions are rounded; the
// values that it shows are the server's text.
import { useState } from "preact/hooks";
import type { ResultSet, Row } from "../api";
import { compact, count, isNumeric } from "../format";
import { useSize } from "../hooks";
import { Choice, Empty } from "../parts";
import { fromZero, linear, type Scale } from "./scale";

const KINDS = ["Bars", "Lines"] as const;
type Kind = (typeof KINDS)[number];

const MAX_BAR_ROWS = 200;
/** As many as style/output.css has colours. */
const MAX_SERIES = 6;
/** A line with more points has no dots. */
const MAX_DOTS = 400;
const MARGIN = { top: 14, right: 28, bottom: 34, left: 60 };
const CHARACTER_PIXELS = 7;
const MAX_LABEL = 18;

interface Point {
  row: Row;
  label: string;
  x: number;
}

interface Series {
  name: string;
  column: number;
  /** The class that gives its colour. */
  colour: string;
}

const isTime = (type = "") => type.startsWith("date");

/** NaN for NULL, and for what cannot be drawn. */
function numberOf(text: string | null | undefined): number {
  const value = Number(text ?? Number.NaN);
  return Number.isFinite(value) ? value : Number.NaN;
}

/** Bars and other text stand at equal distances. A line over numbers or times is drawn to scale. */
function pointsOf(result: ResultSet, across: number, kind: Kind, width: number): Point[] {
  const type = result.columns[across]?.type ?? "";
  const isScaled = kind === "Lines" && (isNumeric(type) || isTime(type));
  const rows = kind === "Bars" ? result.rows.slice(0, MAX_BAR_ROWS) : result.rows;
  const points = rows
    .map((row, index) => {
      const label = row[across] ?? "NULL";
      const value = isTime(type) ? Date.parse(`${label.replace(" ", "T")}Z`) : numberOf(label);
      return { row, label, x: isScaled ? value : index };
    })
    .filter(({ x }) => !Number.isNaN(x))
    .sort((a, b) => a.x - b.x);
  const padding = isScaled ? 0 : 0.5;
  const [least, most] = [points[0]?.x ?? 0, points.at(-1)?.x ?? 0];
  const at = linear(least - padding, most + padding, MARGIN.left, width - MARGIN.right);
  return points.map((point) => ({ ...point, x: at(point.x) }));
}

/** Those of the points whose labels have room. */
function Labels({ points, y }: { points: Point[]; y: number }) {
  let free = 0;
  return points.map(({ label, x }) => {
    const text = label.length > MAX_LABEL ? `${label.slice(0, MAX_LABEL - 1)}…` : label;
    const half = ((text.length + 2) * CHARACTER_PIXELS) / 2;
    if (x - half < free) {
      return null;
    }
    free = x + half;
    return (
      <text key={x} x={x} y={y} text-anchor="middle">
        {text}
      </text>
    );
  });
}

interface MarksProps {
  points: Point[];
  series: Series;
  scale: Scale;
}

function marksOf({ points, series, scale }: MarksProps) {
  return points.map(({ row, label, x }) => ({
    x,
    y: scale.at(numberOf(row[series.column])),
    tip: <title>{`${label}\n${series.name}: ${row[series.column]}`}</title>,
  }));
}

function Bars(props: MarksProps & { offset: number; width: number }) {
  const zero = props.scale.at(0);
  return marksOf(props)
    .filter(({ y }) => !Number.isNaN(y))
    .map(({ x, y, tip }) => (
      <rect
        key={x}
        x={x + props.offset}
        y={Math.min(y, zero)}
        width={props.width * 0.92}
        height={Math.abs(y - zero)}
        rx={2}
      >
        {tip}
      </rect>
    ));
}

function Line(props: MarksProps) {
  const marks = marksOf(props);
  // A NULL leaves a gap.
  const steps = marks.map(({ x, y }, index) => {
    const follows = !Number.isNaN(marks[index - 1]?.y ?? Number.NaN);
    return Number.isNaN(y) ? "" : `${follows ? "L" : "M"}${x} ${y}`;
  });
  const dots = marks.length > MAX_DOTS ? [] : marks.filter(({ y }) => !Number.isNaN(y));
  return (
    <>
      <path d={steps.join("")} />
      {dots.map(({ x, y, tip }) => (
        <circle key={`${x} ${y}`} cx={x} cy={y} r={marks.length > 60 ? 1.5 : 3}>
          {tip}
        </circle>
      ))}
    </>
  );
}

function Drawing(props: { result: ResultSet; across: number; kind: Kind; series: Series[] }) {
  const { result, across, kind, series } = props;
  const [frame, { width, height }] = useSize();
  const points = pointsOf(result, across, kind, width);
  const values = series.flatMap(({ column }) => points.map(({ row }) => numberOf(row[column])));
  const bottom = height - MARGIN.bottom;
  const scale = fromZero(values.filter(Number.isFinite), bottom, MARGIN.top);
  const band = (width - MARGIN.left - MARGIN.right) / points.length;
  const bar = Math.min((band * 0.75) / series.length, 56);
  return (
    <div class="drawing" ref={frame}>
      {bottom > MARGIN.top && band > 0 && (
        <svg width={width} height={height} role="img" aria-label="Chart">
          {scale.ticks.map((tick) => (
            <g key={tick} transform={`translate(0 ${scale.at(tick)})`}>
              <line x1={MARGIN.left} x2={width - MARGIN.right} class={tick === 0 ? "zero" : ""} />
              <text x={MARGIN.left - 10} y={4} text-anchor="end">
                {compact(tick)}
              </text>
            </g>
          ))}
          <Labels points={points} y={bottom + 20} />
          {series.map((one, index) => (
            <g key={one.column} class={`marks ${one.colour}`}>
              {kind === "Lines" ? (
                <Line points={points} series={one} scale={scale} />
              ) : (
                <Bars
                  points={points}
                  series={one}
                  scale={scale}
                  offset={(index - series.length / 2) * bar}
                  width={bar}
                />
              )}
            </g>
          ))}
        </svg>
      )}
    </div>
  );
}

export function Chart({ result }: { result: ResultSet }) {
  const { columns, rows } = result;
  const firstText = columns.findIndex(({ type }) => !isNumeric(type));
  const [across, setAcross] = useState(Math.max(firstText, 0));
  const [kind, setKind] = useState<Kind>(isTime(columns[across]?.type) ? "Lines" : "Bars");
  const [hidden, setHidden] = useState<number[]>([]);
  const series = columns
    .flatMap(({ name, type }, column) =>
      isNumeric(type) && (column !== across || columns.length === 1) ? [{ name, column }] : [],
    )
    .slice(0, MAX_SERIES)
    .map((one, index) => ({ ...one, colour: `series-${index}` }));
  if (rows.length === 0 || !columns.some(({ type }) => isNumeric(type))) {
    return (
      <Empty icon="chart" title="Nothing to draw">
        A chart needs rows, and a column of numbers.
      </Empty>
    );
  }
  const toggle = (column: number) =>
    setHidden(hidden.includes(column) ? hidden.filter((c) => c !== column) : [...hidden, column]);
  return (
    <div class="chart">
      <header>
        <Choice options={KINDS} chosen={kind} onChoose={setKind} />
        <label>
          over
          <select value={across} onChange={(event) => setAcross(event.currentTarget.selectedIndex)}>
            {columns.map(({ name }, column) => (
              <option key={column} value={column}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {series.map(({ name, column, colour }) => (
          <button
            key={column}
            type="button"
            class={`legend ${colour}`}
            aria-pressed={!hidden.includes(column)}
            onClick={() => toggle(column)}
          >
            {name}
          </button>
        ))}
        {kind === "Bars" && rows.length > MAX_BAR_ROWS && (
          <span class="quiet">{`The first ${MAX_BAR_ROWS} of ${count(rows.length)} rows`}</span>
        )}
      </header>
      <Drawing
        result={result}
        across={across}
        kind={kind}
        series={series.filter(({ column }) => !hidden.includes(column))}
      />
    </div>
  );
}
