/**
 * By name: 1 for a match. `isPending` means that a pattern is still running, and `isTooSlow` that
 * it was given up; the mask then holds the matches of its text alone.
 * @typedef {{ mask: Uint8Array, isPending: boolean, isTooSlow: boolean }} QueryResult
 */

const PATTERN_LIMIT_MS = 1500;
const LINE_SUFFIX = /(?:[:@]-?\d+)+$/;

/**
 * The query that finds this name and no longer one.
 * @param {string} name
 */
export function exactQuery(name) {
  return `"${name.replace(LINE_SUFFIX, "")}"`;
}

/**
 * A name in any style of package. The brackets are those of a thread or a GC root.
 * @param {string} name
 */
function bareName(name) {
  return name
    .replace(LINE_SUFFIX, "")
    .replace(/^\[(.*)\]$/, "$1")
    .replaceAll("/", ".");
}

/**
 * @param {string[]} names
 * @param {string} name
 */
function matchExactly(names, name) {
  const bare = names.map(bareName);
  // A page made with --simple has no packages.
  const wanted = [bareName(name), name.split(/[./]/).slice(-2).join(".")].find((each) =>
    bare.includes(each),
  );
  return Uint8Array.from(bare, (each, at) => Number(at > 0 && each === wanted));
}

/**
 * @param {string[]} names
 * @param {string} query
 * @param {string} flags
 */
function matchText(names, query, flags) {
  // A line of a stack trace: at java.base/java.util.HashMap.put(HashMap.java:618)
  const traced = /^(?:at )?(?:[\w.@-]*\/)*([^\s/(]+)\((?:[\w$]+\.\w+(?::\d+)?|\w+ \w+)\)/.exec(
    query,
  );
  const escaped = (traced?.[1] ?? query).replace(/[^\w\s]/g, (sign) =>
    "./".includes(sign) ? "[./]" : `\\${sign}`,
  );
  const text = new RegExp(escaped, flags);
  return Uint8Array.from(names, (name, at) => Number(at > 0 && text.test(name)));
}

/**
 * Runs in a worker too, so it uses nothing outside itself.
 * @param {{ names: string[], pattern: RegExp, mask: Uint8Array }} job
 */
function addPatternMatches({ names, pattern, mask }) {
  return mask.map((isMatch, at) => isMatch || Number(at > 0 && pattern.test(names[at])));
}

/**
 * Null if it is unfinished, or is a name with brackets, such as [vdso].
 * @param {string} query
 * @param {string} flags
 * @param {Uint8Array} textMatches
 */
function patternOf(query, flags, textMatches) {
  if (/^\[[^\]]*\]$/.test(query) || (query.includes("[") && textMatches.includes(1))) return null;
  try {
    return new RegExp(query, flags);
  } catch {
    return null;
  }
}

/** Finds the names that hold a query as text, or match it as a pattern. */
export class NameSearch {
  /** @type {{ key: string, result: QueryResult, stop: () => void } | null} */
  #latest = null;

  /**
   * @param {string[]} names
   * @param {() => void} onResult Called when a pending result has come.
   */
  constructor(names, onResult) {
    this.names = names;
    this.onResult = onResult;
  }

  /**
   * Null for an empty query.
   * @param {string} typed
   * @param {boolean} matchCase
   */
  find(typed, matchCase) {
    const query = typed.trim().replace(/^\(\?i\)/, "");
    const flags = matchCase && query === typed.trim() ? "" : "i";
    const key = `${flags} ${query}`;
    if (this.#latest?.key === key) return this.#latest.result;
    this.#latest?.stop();
    this.#latest = null;
    if (query === "") return null;

    const quoted = /^"(.+)"$/.exec(query)?.[1];
    const mask = quoted ? matchExactly(this.names, quoted) : matchText(this.names, query, flags);
    const pattern = quoted ? null : patternOf(query, flags, mask);
    const result = { mask, isPending: false, isTooSlow: false };
    this.#latest = { key, result, stop: () => {} };
    if (!pattern) return result;
    const job = { names: this.names, pattern, mask };
    // Only repeats that nest or follow one another can backtrack for long.
    if (/\)[*+{]|[*+?{].*[*+?{]/.test(query)) this.#latest.stop = this.#runApart(job, result);
    else result.mask = addPatternMatches(job);
    return result;
  }

  /**
   * A worker can be stopped, and the page's own thread cannot. Returns what stops it.
   * @param {Parameters<typeof addPatternMatches>[0]} job
   * @param {QueryResult} result
   */
  #runApart(job, result) {
    const source = `onmessage = ({ data }) => {
      postMessage(null);
      postMessage((${addPatternMatches})(data));
    }`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    const worker = new Worker(url);
    let timer = 0;
    const stop = () => {
      clearTimeout(timer);
      worker.onmessage = worker.onerror = null;
      worker.terminate();
      URL.revokeObjectURL(url);
    };
    const finish = (/** @type {Uint8Array | null} */ mask) => {
      stop();
      Object.assign(result, { mask: mask ?? job.mask, isPending: false, isTooSlow: !mask });
      this.onResult();
    };
    // The first message says that the work begins, so a slow start does not count.
    worker.onmessage = ({ data }) => {
      if (data) finish(data);
      else timer = setTimeout(() => finish(null), PATTERN_LIMIT_MS);
    };
    worker.onerror = () => finish(null);
    worker.postMessage(job);
    result.isPending = true;
    return stop;
  }
}
