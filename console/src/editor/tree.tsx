// Catalogs, databases, tables and columns. Each level is fetched when it is first opened.
import { useCallback, useRef, useState } from "preact/hooks";
import type { Place } from "../api";
import { count } from "../format";
import { useRemote } from "../hooks";
import { Icon } from "../icons";
import { IconButton } from "../parts";
import { type Entry, LEVELS, type Names, quoted } from "./names";

/** Of one level. The filter finds the others. */
const MAX_SHOWN = 500;

interface TreeProps {
  names: Names;
  place: Place;
  onUse: (place: Place) => void;
  onInsert: (text: string) => void;
  onRun: (sql: string) => void;
}

type LevelProps = TreeProps & { path: string[]; filter: string };

function ColumnItem({ entry, onInsert }: TreeProps & { entry: Entry }) {
  return (
    <li class="tree-row">
      <button type="button" class="tree-name column" onClick={() => onInsert(quoted(entry.name))}>
        <span>{entry.name}</span>
        <small title={entry.type}>{entry.type}</small>
      </button>
    </li>
  );
}

function Branch(props: LevelProps & { entry: Entry }) {
  const { entry, place, onUse, onInsert, onRun } = props;
  const path = [...props.path, entry.name];
  const [catalog = "", database = "", table] = path;
  const isCurrent =
    table === undefined && catalog === place.catalog && ["", place.database].includes(database);
  const [isOpen, setOpen] = useState(isCurrent);
  const whole = path.map(quoted).join(".");
  const tableIcon = entry.type === "view" ? "view" : "table";
  return (
    <li>
      <div class={isCurrent && database ? "tree-row current" : "tree-row"}>
        <button
          type="button"
          class="tree-name"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name="chevron" />
          <Icon name={table !== undefined ? tableIcon : database ? "database" : "catalog"} />
          <span>{entry.name}</span>
          {path.length === 1 && entry.type !== entry.name && <small>{entry.type}</small>}
        </button>
        {path.length === 2 && (
          <IconButton
            icon="check"
            label={`Use ${entry.name}`}
            onClick={() => onUse({ catalog, database })}
          />
        )}
        {table !== undefined && (
          <>
            <IconButton icon="plus" label={`Insert ${table}`} onClick={() => onInsert(whole)} />
            <IconButton
              icon="play"
              label={`Preview ${table}`}
              onClick={() => onRun(`SELECT * FROM ${whole} LIMIT 100`)}
            />
          </>
        )}
      </div>
      {isOpen && <Level {...props} path={path} />}
    </li>
  );
}

function Level(props: LevelProps) {
  const { names, path, filter } = props;
  const key = JSON.stringify(path);
  const remote = useRemote(useCallback(() => names.within(JSON.parse(key)), [names, key]));
  // The old list stays until the new one has come, and so its branches stay open.
  const latest = useRef<Entry[] | undefined>(undefined);
  latest.current = remote.error === undefined ? (remote.data ?? latest.current) : undefined;
  const level = LEVELS[path.length];
  const entries = latest.current?.filter(
    ({ name }) => level !== "table" || name.toLowerCase().includes(filter.toLowerCase()),
  );
  const Item = level === "column" ? ColumnItem : Branch;
  return (
    <ul>
      {entries?.slice(0, MAX_SHOWN).map((entry) => (
        <Item key={entry.name} {...props} entry={entry} />
      ))}
      {remote.error !== undefined && <li class="tree-note failed">{remote.error}</li>}
      {entries?.length === 0 && <li class="tree-note">No {level}s</li>}
      {entries !== undefined && entries.length > MAX_SHOWN && (
        <li class="tree-note">and {count(entries.length - MAX_SHOWN)} more</li>
      )}
    </ul>
  );
}

export function Tree(props: TreeProps & { onRefresh: () => void }) {
  const [filter, setFilter] = useState("");
  return (
    <aside class="tree" aria-label="Catalogs">
      <header>
        <input
          type="search"
          placeholder="Filter tables"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <IconButton icon="refresh" label="Refresh the catalogs" onClick={props.onRefresh} />
      </header>
      <Level {...props} path={[]} filter={filter} />
    </aside>
  );
}
