// The model, as payload.py wrote it.

// Five digits of base 85, from "!" up, make four bytes; "z" is four zeros.
function fromAscii85(text) {
  const digits = text.replaceAll("~", "<").replaceAll("z", "!!!!!");
  const words = new DataView(new ArrayBuffer(4 * Math.ceil(digits.length / 5)));
  for (let word = 0; 5 * word < digits.length; word++) {
    const group = [...digits.slice(5 * word, 5 * word + 5).padEnd(5, "u")];
    words.setUint32(
      4 * word,
      group.reduce((sum, digit) => 85 * sum + digit.charCodeAt(0) - 33, 0),
    );
  }
  return words.buffer.slice(0, Math.floor((4 * digits.length) / 5));
}

function inflate(id) {
  const packed = fromAscii85(document.getElementById(id).textContent);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function loadModel() {
  const planes = new Uint8Array(await inflate("arrays").arrayBuffer());
  const bytes = planes.map((_, i) => planes[(i % 8) * (planes.length / 8) + (i >> 3)]);
  const values = new Float64Array(bytes.buffer);
  let end = 0;
  return JSON.parse(await inflate("model").text(), (_, item) => {
    if (item?.arraySize === undefined) return item;
    end += item.arraySize;
    return values.slice(end - item.arraySize, end);
  });
}

export const model = await loadModel();
