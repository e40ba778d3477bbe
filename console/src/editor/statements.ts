// Cuts a script into statements by the rules of the server's lexer. CodeMirror's differ, as over
// `/* in/*.csv */`, and a statement that is cut short might run without its WHERE.

/** A comment, a quoted text or name, or any other character. What is never closed runs to the end. */
const PIECE =
  /(?<comment>(?:--|#)[^\r\n]*|\/\*[\s\S]*?\*\/)|\/\*[\s\S]*|'(?:[^'\\]|\\[\s\S])*'?|"(?:[^"\\]|\\[\s\S])*"?|`[^`]*`?|\S/g;

/** The statement that the position is in, or else the one before it, or else the first. */
export function statementAt(script: string, position: number): string {
  let found: { from: number; to: number } | undefined;
  let isOpen = false;
  for (const { 0: piece, index, groups } of script.matchAll(PIECE)) {
    if (piece === ";") {
      isOpen = false;
    } else if (isOpen && found) {
      found.to = index + piece.length;
    } else if (!groups?.comment) {
      if (found && index > position) {
        break;
      }
      found = { from: index, to: index + piece.length };
      isOpen = true;
    }
  }
  return found ? script.slice(found.from, found.to) : "";
}
