// Completes names from the catalog. The statement is half written, so it is searched, not parsed.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Place } from "../api";
import { LEVELS, type Names, quoted } from "./names";
import { statementAt } from "./statements";

const PART = /`(?:[^`]|``)+`|[\p{L}\p{N}_$]+/gu;
const NAME = `(?:${PART.source})(?:\\.(?:${PART.source}))*`;
/** The alias is only looked at, since the word may instead begin the next table's JOIN. */
const TABLE = new RegExp(
  `(?:\\b(?:from|join|update|into|table|desc)\\s|,)\\s*(${NAME})(?=\\s+(?:as\\s+)?(${PART.source})|)`,
  "giu",
);
const TYPED = new RegExp(`((?:(?:${PART.source})\\.)*)([\\p{L}\\p{N}_$]*)$`, "u");
const AFTER_FROM = /\b(?:from|join|update|into|table|use|desc)\s+$/i;
/** How far back a name is looked for. */
const MAX_NAME_LENGTH = 400;

function partsOf(name: string): string[] {
  return (name.match(PART) ?? []).map((part) =>
    part.startsWith("`") ? part.slice(1, -1).replaceAll("``", "`") : part,
  );
}

/** The tables that a statement seems to name, with all three parts, by what it calls them. */
function tablesIn(statement: string, { catalog, database }: Place) {
  return [...statement.matchAll(TABLE)].map(([, name = "", alias = ""]) => {
    const parts = partsOf(name);
    return {
      path: [...[catalog, database].slice(0, Math.max(3 - parts.length, 0)), ...parts],
      alias: partsOf(alias)[0],
    };
  });
}

async function namesWithin(names: Names, path: string[], boost: number): Promise<Completion[]> {
  const level = LEVELS[path.length];
  return (await names.withinGuess(path)).map(({ name, type }) => ({
    label: name,
    apply: quoted(name),
    type: level,
    detail: level === "column" || level === "table" ? type : level,
    boost,
  }));
}

async function functionNames(names: Names): Promise<Completion[]> {
  return (await names.functions()).flatMap(({ Names = "", Signature, Description }) =>
    Names.split(" ").map((label) => ({
      label,
      type: "function",
      detail: Signature,
      info: Description,
    })),
  );
}

export async function complete(
  context: CompletionContext,
  names: Names,
  place: Place,
): Promise<CompletionResult | null> {
  const before = context.state.sliceDoc(Math.max(context.pos - MAX_NAME_LENGTH, 0), context.pos);
  const [typed = "", qualifier = "", word = ""] = TYPED.exec(before) ?? [];
  if ((typed === "" && !context.explicit) || /^\d/.test(typed)) {
    return null;
  }
  const tables = tablesIn(statementAt(context.state.doc.toString(), context.pos), place);
  const scopes = [[place.catalog, place.database], [place.catalog], []];
  const parts = partsOf(qualifier);
  const lists = scopes.map((scope) => namesWithin(names, [...scope, ...parts], 1));
  if (parts.length > 0) {
    const meant = tables.filter(({ path, alias }) =>
      [alias, path.at(-1)].includes(parts.join(".")),
    );
    lists.push(...meant.map(({ path }) => namesWithin(names, path, 2)));
  } else if (!AFTER_FROM.test(before.slice(0, before.length - typed.length))) {
    lists.push(functionNames(names), ...tables.map(({ path }) => namesWithin(names, path, 2)));
  }
  const options = (await Promise.all(lists)).flat();
  return { from: context.pos - word.length, options, validFor: /^[\p{L}\p{N}_$]*$/u };
}
