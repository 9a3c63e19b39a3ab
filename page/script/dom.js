/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | null | false)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {(Node | string | null | false)[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/**
 * @param {Node | string} content
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(content, action, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} color */
export function swatch(color) {
  return make("i", { class: "swatch", style: `background:${color}` });
}

const ICON_PATHS = {
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  close: "M4.5 4.5l7 7m0-7l-7 7",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7",
  save: "M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2v12m1.5-11.5v11M11 3v10m1.5-8.5v7",
  help: "M5.5 6a2.5 2.5 0 113.7 2.2C8.4 8.6 8 9.1 8 10m0 2.7v.1",
};

/**
 * @param {keyof typeof ICON_PATHS} icon
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(icon, label, action) {
  const namespace = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(namespace, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture
    .appendChild(document.createElementNS(namespace, "path"))
    .setAttribute("d", ICON_PATHS[icon]);
  return button(picture, action, {
    class: "icon",
    title: label,
    "aria-label": label.replace(/ \(.*\)$/, ""),
  });
}

/**
 * @param {Element} element
 * @param {boolean} isPressed
 */
export function setPressed(element, isPressed) {
  element.setAttribute("aria-pressed", `${isPressed}`);
}

/** Buttons of which one is chosen. */
export class Choice {
  /**
   * @param {string} label
   * @param {Record<string, string>} options The text for each value.
   * @param {(value: string) => void} choose
   */
  constructor(label, options, choose) {
    this.buttons = new Map(
      Object.entries(options).map(([value, text]) => [value, button(text, () => choose(value))]),
    );
    this.element = make(
      "div",
      { class: "choice", role: "group", "aria-label": label },
      ...this.buttons.values(),
    );
  }

  /** @param {string} chosen */
  show(chosen) {
    for (const [value, element] of this.buttons) setPressed(element, value === chosen);
  }
}

/**
 * Puts a floating element at a point, or before it where it would leave the window.
 * @param {HTMLElement} element
 * @param {number} x
 * @param {number} y
 * @param {number} gap
 */
export function placeNear(element, x, y, gap = 0) {
  const margin = 8;
  element.style.left = "0";
  const { width, height } = element.getBoundingClientRect();
  const top = y + gap + height > innerHeight - margin ? y - gap - height : y + gap;
  element.style.left = `${Math.max(margin, Math.min(x + gap, innerWidth - width - margin))}px`;
  element.style.top = `${Math.max(margin, top)}px`;
}

/**
 * Sizes a canvas to the screen's own pixels, and gives a cleared context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {number} density
 */
export function prepareCanvas(canvas, width, height, density = devicePixelRatio) {
  const [columns, rows] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== columns || canvas.height !== rows) {
    canvas.width = columns;
    canvas.height = rows;
  }
  canvas.style.width = `${columns / density}px`;
  canvas.style.height = `${rows / density}px`;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("the browser gives no canvas");
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  return context;
}
