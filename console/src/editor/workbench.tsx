// The editor's page: the tree, the SQL, and what came of running it.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, type Place, type ScriptReply } from "../api";
import { useApi, useTabState } from "../hooks";
import { Icon } from "../icons";
import { Output, type Run } from "../output/output";
import { IconButton, MODIFIER } from "../parts";
import { complete } from "./completion";
import { Names } from "./names";
import { type EditorEvents, SqlEditor } from "./sql_editor";
import { Tree } from "./tree";

const START: Place = { catalog: "internal", database: "" };
const MIN_PANE_PIXELS = 80;
/** A longer text is not kept across a reload, as the browser's storage is small. */
const MAX_KEPT_SQL = 1_000_000;

function Splitter({ height, onChange }: { height: number; onChange: (height: number) => void }) {
  const drag = (event: PointerEvent) => {
    if (event.buttons === 1) {
      onChange(Math.max(height + event.movementY, MIN_PANE_PIXELS));
    }
  };
  return (
    <div
      class="splitter"
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && drag(event)
      }
    />
  );
}

export function Workbench({ isShown }: { isShown: boolean }) {
  const api = useApi();
  const [names, setNames] = useState(() => new Names(api));
  const [place, setPlace] = useTabState("place", START);
  const [height, setHeight] = useTabState("editor height", 200);
  const [run, setRun] = useState<Run>();
  const isRunning = run !== undefined && run.reply === undefined;
  const aborter = useRef<AbortController | null>(null);

  const start = async (sql: string) => {
    if (aborter.current !== null || sql.trim() === "") {
      return;
    }
    aborter.current = new AbortController();
    const { signal } = aborter.current;
    const startedAt = performance.now();
    setRun({ startedAt });
    const reply: ScriptReply = await api.run(sql, place, signal).catch((failure) => ({
      code: 1,
      msg: signal.aborted ? "The statement was cancelled" : messageOf(failure),
    }));
    aborter.current = null;
    setRun({ startedAt, reply });
    if (reply.results !== undefined) {
      setPlace({ catalog: reply.catalog ?? "", database: reply.database ?? "" });
      if (reply.results.some((result) => "affectedRows" in result)) {
        setNames(new Names(api));
      }
    }
  };

  const handlers: EditorEvents = {
    complete: (context) => complete(context, names, place),
    change: (text) => sessionStorage.setItem("sql", text.length > MAX_KEPT_SQL ? "" : text),
    run: start,
    cancel: () => aborter.current?.abort(),
  };
  const events = useRef(handlers);
  events.current = handlers;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<SqlEditor | null>(null);
  useLayoutEffect(() => {
    const text = sessionStorage.getItem("sql") ?? "";
    editor.current = host.current && new SqlEditor(host.current, text, () => events.current);
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => {
    if (isShown) {
      editor.current?.focus();
    }
  }, [isShown]);

  return (
    <main class="workbench" hidden={!isShown}>
      <Tree
        names={names}
        place={place}
        onUse={setPlace}
        onInsert={(text) => editor.current?.insert(text)}
        onRun={start}
        onRefresh={() => setNames(new Names(api))}
      />
      <div class="panes">
        <div class="toolbar">
          <button
            type="button"
            class="button primary"
            title="The selection, or the statement at the cursor"
            disabled={isRunning}
            onClick={() => start(editor.current?.current() ?? "")}
          >
            <Icon name="play" />
            Run <kbd>{MODIFIER} ↵</kbd>
          </button>
          <button
            type="button"
            class="button"
            title={`${MODIFIER}+Shift+Enter`}
            disabled={isRunning}
            onClick={() => start(editor.current?.all() ?? "")}
          >
            Run all
          </button>
          {isRunning && (
            <button type="button" class="button" onClick={handlers.cancel}>
              <Icon name="stop" />
              Cancel <kbd>{MODIFIER} .</kbd>
            </button>
          )}
          <span class="place" title="The current catalog and database">
            <Icon name="database" />
            {place.database ? `${place.catalog}.${place.database}` : place.catalog}
            {(place.database !== "" || place.catalog !== START.catalog) && (
              <IconButton icon="close" label="Leave the database" onClick={() => setPlace(START)} />
            )}
          </span>
        </div>
        <div class="editor" ref={host} style={{ height: `${height}px` }} />
        <Splitter height={height} onChange={setHeight} />
        <Output run={run} />
      </div>
    </main>
  );
}
