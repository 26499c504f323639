// Arithmetic on a record's rows. A selection is a Uint8Array with 1 for each selected row.

/** The values at these rows. */
export function taken(values, rows) {
  const some = new values.constructor(rows.length);
  for (let place = 0; place < rows.length; place++) some[place] = values[rows[place]];
  return some;
}

/** The numbers of the rows that pass, in a fixed random order: no time is drawn over another. */
export function shuffledRows(length, passes) {
  const rows = new Uint32Array(length).map((_, row) => row).filter(passes);
  for (let place = rows.length - 1, state = 1; place > 0; place--) {
    state = (state * 48271) % 2147483647;
    const other = state % (place + 1);
    [rows[place], rows[other]] = [rows[other], rows[place]];
  }
  return rows;
}

/** The least and the greatest number. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

/** Each unbroken stay in the selection, as [first row, last row]. A gap in the record ends one. */
export function visits(selection, segment) {
  const found = [];
  for (let row = 0; row < selection.length; row++) {
    if (!selection[row]) continue;
    if (selection[row - 1] && segment[row] === segment[row - 1]) found.at(-1)[1] = row;
    else found.push([row, row]);
  }
  return found;
}

/** For equal bins of time: the middle, the least and greatest value, and the share selected. */
export function binned({ time, values, selection, segment }, [from, to], bins) {
  const width = (to - from) / bins || 1;
  const all = Array.from({ length: bins }, (_, bin) => ({
    middle: from + (bin + 0.5) * width,
    low: Infinity,
    high: -Infinity,
    rows: 0,
    selected: 0,
  }));
  for (let row = 0; row < time.length; row++) {
    if (segment[row] < 0 || time[row] < from || time[row] > to) continue;
    const bin = all[Math.min(Math.floor((time[row] - from) / width), bins - 1)];
    if (values[row] < bin.low) bin.low = values[row];
    if (values[row] > bin.high) bin.high = values[row];
    bin.rows += 1;
    bin.selected += selection?.[row] ?? 0;
  }
  return all;
}
