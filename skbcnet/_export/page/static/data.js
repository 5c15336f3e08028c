// The model, as payload.py wrote it.

async function unpackArrays(base64) {
  const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 8;
  return new Float64Array(planes.map((_, i) => planes[(i % 8) * count + (i >> 3)]).buffer);
}

async function loadModel() {
  const data = JSON.parse(document.getElementById("data").textContent);
  const values = await unpackArrays(data.arrays);
  let end = 0;
  return JSON.parse(JSON.stringify(data.model), (_, item) => {
    if (item?.arraySize === undefined) return item;
    end += item.arraySize;
    return values.slice(end - item.arraySize, end);
  });
}

export const model = await loadModel();
