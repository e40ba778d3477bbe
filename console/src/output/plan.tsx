// A statement's plan as a graph, with what each operator did.
import { useCallback, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Operator, Plan, Statement } from "../api";
import { bytes, compact, count, counted, counterValue, duration } from "../format";
import { type Remote, useApi, useRemote, useSize } from "../hooks";
import { Empty, Facts, IconButton } from "../parts";
import { BOX_WIDTH, type Box, type Layout, layOut } from "./plan_layout";

/** The graph starts no smaller than this, and is scrolled instead. */
const READABLE_ZOOM = 0.8;
const ZOOM_STEP = 1.25;
const PADDING = 16;

const isRunning = (statement: Statement) => statement.state === "running";

/** It is asked for again while it runs. */
export function useStatement(id: number): Remote<Statement> {
  const api = useApi();
  const load = useCallback(() => api.get<Statement>(`statements/${id}`), [api, id]);
  return useRemote(load, isRunning);
}

const timeOf = (operator: Operator) => operator.profile?.nanoseconds ?? 0;

/** What the planner left of a table's partitions and files, and what the scan then skipped. */
function pruningOf({ details, profile }: Operator): string[] {
  const planned = details.filter((detail) => detail.startsWith("reads: "));
  const skipped = (profile?.counters ?? []).filter(
    ({ name, value }) => value > 0 && /pruned|skipped/.test(name),
  );
  return [...planned, ...skipped.map(({ name, value }) => `${count(value)} ${name}`)];
}

function kindAndSubject({ title }: Operator): [string, string] {
  const [kind = "", ...subject] = title.split(" ");
  return [kind, subject.join(" ")];
}

function Edges({ boxes, width, height }: Layout) {
  const edges = boxes.flatMap((box) =>
    box.inputs.map((input) => {
      const [fromX, toX] = [input.x + BOX_WIDTH / 2, box.x + BOX_WIDTH / 2];
      const toY = box.y + box.height;
      const middle = (input.y + toY) / 2;
      // The more rows, the thicker.
      const thickness = 1 + Math.log10(1 + (input.operator.profile?.rows ?? 0)) / 2;
      return (
        <path
          key={input.index}
          d={`M${fromX} ${input.y}V${middle}H${toX}V${toY}`}
          stroke-width={thickness}
        />
      );
    }),
  );
  return (
    <svg width={width} height={height} aria-hidden="true">
      {edges}
    </svg>
  );
}

function OperatorBox(props: { box: Box; total: number; isChosen: boolean; onChoose: () => void }) {
  const { operator, pruning, x, y, height } = props.box;
  const { profile, estimatedRows } = operator;
  const [kind, subject] = kindAndSubject(operator);
  const percent = props.total > 0 ? (100 * timeOf(operator)) / props.total : 0;
  return (
    <button
      type="button"
      class="operator"
      aria-pressed={props.isChosen}
      style={{ left: `${x}px`, top: `${y}px`, width: `${BOX_WIDTH}px`, height: `${height}px` }}
      onClick={props.onChoose}
    >
      <span class="operator-title">
        <strong>{kind}</strong> {subject}
      </span>
      <span class="operator-measures">
        <span>
          {profile ? counted(profile.rows, "row") : `about ${compact(estimatedRows)} rows`}
        </span>
        {profile && <span>{`${duration(profile.nanoseconds / 1e3)} · ${count(percent)}%`}</span>}
      </span>
      {pruning.map((line) => (
        <span key={line} class="operator-pruning">
          {line}
        </span>
      ))}
      <span class="operator-share" style={{ width: `${percent}%` }} />
    </button>
  );
}

function Inspector({ operator }: { operator: Operator }) {
  const { profile, details, estimatedRows } = operator;
  const [kind, subject] = kindAndSubject(operator);
  const facts: [string, string][] = [["estimated rows", count(estimatedRows)]];
  if (profile) {
    facts.unshift(["time", duration(profile.nanoseconds / 1e3)], ["rows", count(profile.rows)]);
    facts.push(...profile.counters.map((one): [string, string] => [one.name, counterValue(one)]));
  }
  return (
    <aside class="inspector" aria-label="Operator">
      <h3>{kind}</h3>
      {[subject, ...details].filter(Boolean).map((detail) => (
        <code key={detail}>{detail}</code>
      ))}
      <Facts facts={facts} />
    </aside>
  );
}

function Graph({ plan }: { plan: Plan }) {
  const { operators, peakMemory } = plan;
  const layout = useMemo(() => layOut(operators, pruningOf), [operators]);
  const total = operators.reduce((sum, operator) => sum + timeOf(operator), 0);
  const [picked, pick] = useState<number>();
  const slowest = layout.boxes.reduce((a, b) => (timeOf(b.operator) > timeOf(a.operator) ? b : a));
  const chosen = layout.boxes[picked ?? -1] ?? slowest;

  const [frame, { width, height }] = useSize();
  const room = (outer: number, inner: number) => Math.max(outer - 2 * PADDING, 1) / inner;
  const fit = Math.min(room(width, layout.width), room(height, layout.height), 1);
  const [askedZoom, setZoom] = useState<number>();
  const zoom = askedZoom ?? Math.max(fit, READABLE_ZOOM);
  // A wide graph opens at its root.
  const rootX = ((layout.boxes[0]?.x ?? 0) + BOX_WIDTH / 2 + PADDING) * zoom;
  useLayoutEffect(() => {
    if (askedZoom === undefined) {
      frame.current?.scrollTo(rootX - width / 2, 0);
    }
  }, [askedZoom, frame, rootX, width]);
  const size = { width: `${layout.width}px`, height: `${layout.height}px` };
  return (
    <div class="plan">
      <div class="plan-canvas" ref={frame}>
        <div class="plan-graph" style={{ ...size, zoom }}>
          <Edges {...layout} />
          {layout.boxes.map((box) => (
            <OperatorBox
              key={box.index}
              box={box}
              total={total}
              isChosen={box === chosen}
              onChoose={() => pick(box.index)}
            />
          ))}
        </div>
      </div>
      <div class="plan-tools">
        <IconButton icon="plus" label="Zoom in" onClick={() => setZoom(zoom * ZOOM_STEP)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => setZoom(zoom / ZOOM_STEP)} />
        <IconButton icon="fit" label="Fit the plan" onClick={() => setZoom(fit)} />
      </div>
      <p class="plan-note">
        {peakMemory === undefined
          ? "Estimates only: the plan has not run to its end"
          : `${duration(total / 1e3)} over all threads · peak memory ${bytes(peakMemory)}`}
      </p>
      <Inspector operator={chosen.operator} />
    </div>
  );
}

export function PlanOf({ statement }: { statement: Statement }) {
  if (statement.plan === undefined) {
    return (
      <Empty icon="plan" title="No plan">
        Queries and writes have one once they run, unless a cache answers them.
      </Empty>
    );
  }
  return <Graph plan={statement.plan} />;
}
