// Requests to the server. Paths are relative, so a proxy may serve the page under any prefix.

const UNREACHABLE = "The server does not answer; check the connection and try again.";

/** Carries the server's own explanation. A `status` of 0 means that there was no reply. */
export class ApiError extends Error {
  constructor(status, { code = "", detail } = {}) {
    super(detail ?? (status ? `The server answered with status ${status}.` : UNREACHABLE));
    Object.assign(this, { status, code });
    if (status === 401) dispatchEvent(new Event("unauthorized"));
  }
}

/** A path with a query. A list repeats its name, and what is unset is left out. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, given]) =>
    [given ?? []].flat().map((value) => [name, value]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

async function request(method, path, { query, body, ...rest } = {}) {
  let reply;
  try {
    reply = await fetch(address(path, query), { method, body: JSON.stringify(body), ...rest });
  } catch (error) {
    throw error.name === "AbortError" ? error : new ApiError(0);
  }
  if (reply.ok) return reply;
  throw new ApiError(reply.status, await reply.json().catch(() => undefined));
}

const json = (method) => async (path, options) => (await request(method, path, options)).json();
export const [get, post, remove] = ["GET", "POST", "DELETE"].map(json);

/** For figures and arrays: a result never changes, so the browser's copy is as good as new. */
export const fetchStored = (path, options) =>
  request("GET", path, { ...options, cache: "force-cache" });

/** Through XMLHttpRequest, as fetch reports no progress of an upload. */
export function upload(file, query, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const sending = new XMLHttpRequest();
    sending.open("POST", address("v1/datasets", { name: file.name, ...query }));
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onload = () => {
      if (sending.status === 201) resolve(sending.response);
      else reject(new ApiError(sending.status, sending.response ?? undefined));
    };
    sending.onerror = () => {
      const causes = "the server may be down, or the file over its limit or your quota";
      reject(new ApiError(0, { detail: `The upload broke off: ${causes}.` }));
    };
    sending.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}

export const isDataset = (id) => id.startsWith("ds_");

export const isUnfinished = (job) => ["queued", "running"].includes(job.status);

/** The dataset or the job that an ID names. A part of a job keeps its own ID and analysis. */
export async function lookUp(id, signal) {
  if (isDataset(id)) return get(`v1/datasets/${encodeURIComponent(id)}`, { signal });
  const [whole, part] = id.split(".");
  const job = await get(`v1/jobs/${encodeURIComponent(whole)}`, { signal });
  return part ? { ...job, id, analysis: part.replaceAll("_", "-") } : job;
}

export const linkTo = (id) => `#/${isDataset(id) ? "datasets" : "jobs"}/${id}`;

export async function submit(analysis, parameters) {
  const job = await post(`v1/analyses/${analysis}`, { body: parameters });
  location.hash = linkTo(job.id);
}

export function pause(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() =>
    signal.throwIfAborted(),
  );
}
