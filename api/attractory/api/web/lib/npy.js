// Reads the server's .npy files, which are version 1 and in C order.

import { fetchStored } from "./api.js";

const TYPES = {
  "<f8": Float64Array,
  "<f4": Float32Array,
  "<i8": BigInt64Array,
  "<i4": Int32Array,
  "<i2": Int16Array,
  "|i1": Int8Array,
  "|b1": Uint8Array,
};

/** Resolves to a function that gives a column as a typed array. A vector is its own column 0. */
export async function fetchColumns(path, options) {
  const buffer = await (await fetchStored(path, options)).arrayBuffer();
  const start = 10 + new DataView(buffer).getUint16(8, true);
  const header = new TextDecoder().decode(buffer.slice(10, start));
  const Type = TYPES[header.match(/'descr': '(.*?)'/)[1]];
  const [rows, width = 1] = header
    .match(/'shape': \((.*?)\)/)[1]
    .match(/\d+/g)
    .map(Number);
  const held = new Type(buffer, start);
  const data = Type === BigInt64Array ? Float64Array.from(held, Number) : held;
  return (column) => {
    if (width === 1) return data;
    const values = new data.constructor(rows);
    for (let row = 0; row < rows; row++) values[row] = data[row * width + column];
    return values;
  };
}

export const jobColumns = (job, name, signal) =>
  fetchColumns(`v1/jobs/${job}/arrays/${name}.npy`, { signal });

export const jobVector = async (job, name, signal) => (await jobColumns(job, name, signal))(0);
