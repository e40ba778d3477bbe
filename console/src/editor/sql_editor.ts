// CodeMirror, set up for Tarn's SQL.
import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  ifNotIn,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { keywordCompletionSource, SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching } from "@codemirror/language";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { appearance } from "./appearance";
import { statementAt } from "./statements";

const dialect = SQLDialect.define({
  keywords:
    "add admin all alter analyze and anti as asc backends begin between by cancel case cast " +
    "catalog catalogs column columns comment commit create cross cube database databases " +
    "default delete desc describe distinct distributed div drop duplicate else end except exists " +
    "explain export following for format from frontends full grant grants group grouping having " +
    "if in inner insert intersect interval into is job join key kill label lateral left like " +
    "limit load materialized natural not nulls offset on or order outer outfile over overwrite " +
    "partition partitions policy preceding processlist properties qualify range recursive " +
    "refresh regexp rename replace revoke right role rollback rollup row rows select semi set " +
    "sets show switch table tables then to truncate unbounded union unique update use user " +
    "using values variables view warnings when where window with",
  types:
    "array bigint bitmap boolean char date datetime decimal double float hll int json largeint " +
    "map smallint string struct text tinyint varchar",
  backslashEscapes: true,
  doubleQuotedStrings: true,
  hashComments: true,
  identifierQuotes: "`",
});

export interface EditorEvents {
  complete: CompletionSource;
  change: (text: string) => void;
  run: (sql: string) => void;
  cancel: () => void;
}

export class SqlEditor {
  private readonly view: EditorView;

  /** `events` gives the handlers of the moment. */
  constructor(host: HTMLElement, text: string, events: () => EditorEvents) {
    const run = (sql: string) => {
      closeCompletion(this.view);
      events().run(sql);
      return true;
    };
    const keys = [
      { key: "Mod-Enter", run: () => run(this.current()), shift: () => run(this.all()) },
      { key: "Tab", run: acceptCompletion },
      {
        key: "Mod-.",
        run: () => {
          events().cancel();
          return true;
        },
      },
    ];
    const notInText = ["String", "LineComment", "BlockComment", "QuotedIdentifier"];
    const sources = [
      ifNotIn(notInText, (context) => events().complete(context)),
      keywordCompletionSource(dialect, true),
    ];
    // In a shadow root CodeMirror adopts its styles, where it would otherwise write an inline
    // element that the page's security policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({
      doc: text,
      parent: root,
      root,
      extensions: [
        dialect.language,
        appearance,
        lineNumbers(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        history(),
        bracketMatching(),
        closeBrackets(),
        autocompletion({ override: sources, icons: false }),
        placeholder("SELECT * FROM 'sales/*.parquet'"),
        keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        keymap.of([indentWithTab]),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) {
            events().change(this.all());
          }
        }),
      ],
    });
  }

  all(): string {
    return this.view.state.doc.toString();
  }

  /** The selection, or else the statement at the cursor. */
  current(): string {
    const { from, to } = this.view.state.selection.main;
    return from < to ? this.view.state.sliceDoc(from, to) : statementAt(this.all(), from);
  }

  insert(text: string) {
    this.view.dispatch(this.view.state.replaceSelection(text), { scrollIntoView: true });
    this.focus();
  }

  focus() {
    this.view.focus();
  }

  destroy() {
    this.view.destroy();
  }
}
