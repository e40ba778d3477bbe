// What several pages are made of.
import type { ComponentChildren } from "preact";
import type { Remote } from "./hooks";
import { Icon, type IconName } from "./icons";

export function IconButton(props: { icon: IconName; label: string; onClick: () => void }) {
  const { icon, label, onClick } = props;
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={props.icon} />
      </span>
      <h2>{props.title}</h2>
      <div>{props.children}</div>
    </div>
  );
}

export function Failure({ message, code }: { message: string; code?: number }) {
  return (
    <div class="failure" role="alert">
      <Icon name="alert" />
      <div>
        {code !== undefined && <strong>Error {code}</strong>}
        <p>{message}</p>
      </div>
    </div>
  );
}

export function Badge({ state }: { state: string }) {
  return <span class={`badge badge-${state.toLowerCase()}`}>{state.toLowerCase()}</span>;
}

export function Choice<T extends string>(props: {
  options: readonly T[];
  chosen: T;
  onChoose: (option: T) => void;
}) {
  return (
    <div class="choice">
      {props.options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.chosen}
          onClick={() => props.onChoose(option)}
        >
          {option}
        </button>
      ))}
    </div>
  );
}

/** Labels with their values. */
export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Shows an answer once it is there, below any failure to get a newer one. */
export function Loaded<T>(props: { remote: Remote<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = props.remote;
  return (
    <>
      {error !== undefined && <Failure message={error} />}
      {data !== undefined && props.children(data)}
      {data === undefined && error === undefined && <span class="spinner" />}
    </>
  );
}

export function PageHead(props: { title: string; note: string; children?: ComponentChildren }) {
  return (
    <header class="page-head">
      <div>
        <h1>{props.title}</h1>
        <p>{props.note}</p>
      </div>
      {props.children}
    </header>
  );
}

export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
