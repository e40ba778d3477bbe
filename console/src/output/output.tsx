// What came of a run: each statement's rows as a table or a chart, and its plan.
import { useEffect, useState } from "preact/hooks";
import type { Effect, ResultSet, ScriptReply } from "../api";
import { counted, duration } from "../format";
import { Icon } from "../icons";
import { Choice, Empty, Failure, IconButton, Loaded, MODIFIER } from "../parts";
import { Chart } from "./chart";
import { downloadCsv } from "./csv";
import { Grid } from "./grid";
import { PlanOf, useStatement } from "./plan";

export interface Run {
  /** By performance.now(). */
  startedAt: number;
  /** Absent while it runs. */
  reply?: ScriptReply;
}

const VIEWS = [
  { name: "Table", icon: "table" },
  { name: "Chart", icon: "chart" },
  { name: "Plan", icon: "plan" },
] as const;
type View = (typeof VIEWS)[number]["name"];

const SHORTCUTS = [
  [`${MODIFIER} Enter`, "Run the selection, or the statement at the cursor"],
  [`${MODIFIER} Shift Enter`, "Run all"],
  ["Ctrl Space", "Complete a name"],
];

function Welcome() {
  return (
    <Empty icon="code" title="Run a query to see its rows">
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
    </Empty>
  );
}

function Waiting({ startedAt }: Run) {
  const [now, setNow] = useState(startedAt);
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return (
    <div class="empty">
      <span class="spinner" />
      <p>Running for {((now - startedAt) / 1000).toFixed(1)} s</p>
    </div>
  );
}

function summaryOf(result: ResultSet | Effect): string {
  const time = duration(result.microseconds ?? 0);
  if ("affectedRows" in result) {
    return `${counted(result.affectedRows, "row")} changed in ${time}`;
  }
  return `${result.truncated ? "The first " : ""}${counted(result.rows.length, "row")} in ${time}`;
}

function PlanView({ id }: { id: number }) {
  return <Loaded remote={useStatement(id)}>{(found) => <PlanOf statement={found} />}</Loaded>;
}

function ResultView({ result, view }: { result: ResultSet | Effect; view: View }) {
  if (view === "Plan") {
    return <PlanView id={result.id} />;
  }
  if ("affectedRows" in result) {
    return (
      <Empty icon="check" title="Done">
        {result.warnings.map((warning) => (
          <p key={warning}>{warning}</p>
        ))}
      </Empty>
    );
  }
  return view === "Chart" ? <Chart result={result} /> : <Grid result={result} />;
}

function Reply(props: { reply: ScriptReply; view: View; onView: (view: View) => void }) {
  const { reply, view, onView } = props;
  // The rows of a query that failed on the way are not its result.
  const results = (reply.results ?? []).filter(({ microseconds }) => microseconds !== undefined);
  const [number, setNumber] = useState(String(results.length));
  const result = results[Number(number) - 1];
  return (
    <>
      {reply.code !== 0 && <Failure message={reply.msg} code={reply.errorCode} />}
      {result !== undefined && (
        <>
          <header class="tabs">
            {VIEWS.map(({ name, icon }) => (
              <button
                key={name}
                type="button"
                aria-pressed={name === view}
                onClick={() => onView(name)}
              >
                <Icon name={icon} />
                {name}
              </button>
            ))}
            {results.length > 1 && (
              <Choice
                options={results.map((_, index) => String(index + 1))}
                chosen={number}
                onChoose={setNumber}
              />
            )}
            <output>{summaryOf(result)}</output>
            {"rows" in result && (
              <IconButton icon="download" label="Save as CSV" onClick={() => downloadCsv(result)} />
            )}
          </header>
          <ResultView key={result.id} result={result} view={view} />
        </>
      )}
    </>
  );
}

export function Output({ run }: { run?: Run }) {
  const [view, setView] = useState<View>("Table");
  return (
    <section class="output" aria-label="Output">
      {run === undefined && <Welcome />}
      {run !== undefined && run.reply === undefined && <Waiting startedAt={run.startedAt} />}
      {run?.reply && <Reply key={run.startedAt} reply={run.reply} view={view} onView={setView} />}
    </section>
  );
}
