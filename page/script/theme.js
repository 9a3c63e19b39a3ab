const THEME_KEY = "jfrkit-theme";
const SYSTEM_DARK = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/**
 * One of the style sheet's variables, for drawing on a canvas.
 * @param {string} name
 */
export function styleValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Storage may be refused to a local file or a sandboxed frame.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function systemTheme() {
  return SYSTEM_DARK.matches ? "dark" : "light";
}

/** Takes the reader's last choice, or else the system's. */
export function applyTheme() {
  document.documentElement.dataset.theme =
    withStorage((storage) => storage.getItem(THEME_KEY)) ?? systemTheme();
}

export function toggleTheme() {
  const theme = isDark() ? "light" : "dark";
  withStorage((storage) =>
    theme === systemTheme() ? storage.removeItem(THEME_KEY) : storage.setItem(THEME_KEY, theme),
  );
  document.documentElement.dataset.theme = theme;
}

/** @param {() => void} onChange */
export function followSystemTheme(onChange) {
  SYSTEM_DARK.addEventListener("change", () => {
    applyTheme();
    onChange();
  });
}
