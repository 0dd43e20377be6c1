// Between the browser's selection and offsets in a text. The server counts code points, where
// JavaScript counts UTF-16 units.

const length = (text) => [...text].length;

// What is selected of an element, if anything is. A drag or a triple click often ends outside it.
export function selectedIn(element) {
  const selection = getSelection();
  if (!element || !selection.rangeCount || selection.isCollapsed) return null;
  const offset = (node, within) => {
    const before = new Range();
    before.selectNodeContents(element);
    const side = before.comparePoint(node, within);
    if (side < 0) return 0;
    if (side === 0) before.setEnd(node, within);
    return length(before.toString());
  };
  // Firefox makes several ranges of a selection that passes over something unselectable.
  const [first, last] = [0, selection.rangeCount - 1].map((n) => selection.getRangeAt(n));
  const start = offset(first.startContainer, first.startOffset);
  const end = offset(last.endContainer, last.endOffset);
  return start < end ? { start, end } : null;
}

export function selectedInBox({ value, selectionStart, selectionEnd }) {
  const [start, end] = [selectionStart, selectionEnd].map((at) => length(value.slice(0, at)));
  return start < end ? { start, end } : null;
}

// Shades a span of an element's text, or none. Unlike a selection, this outlasts the next click.
export function highlight(element, span) {
  CSS.highlights?.clear();
  if (!element || !span) return;
  const range = new Range();
  range.setStart(...place(element, span.start));
  range.setEnd(...place(element, span.end));
  CSS.highlights?.set("asked", new Highlight(range));
}

function place(element, offset) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const characters = [...walker.currentNode.data];
    if (offset <= characters.length) {
      return [walker.currentNode, characters.slice(0, offset).join("").length];
    }
    offset -= characters.length;
  }
  return [element, element.childNodes.length];
}
