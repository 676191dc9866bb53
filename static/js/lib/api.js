export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(status, details) {
    super(details.message);
    this.status = status;
    this.details = details;
  }
}

const PATIENCE_MS = 120_000;

async function call(path, options) {
  let reply;
  let body;
  try {
    reply = await fetch(`/api/v1/${path}`, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    body = await reply.json();
  } catch {
    throw new ApiError(0, { message: "The server cannot be reached." });
  }
  if (!reply.ok) throw new ApiError(reply.status, body.error);
  return body;
}

/** Parameters that are null or "" are left out. */
export function get(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return call(`${path}?${query}`);
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json", "X-Namesake-Project": document.body.dataset.project };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** `crypto.randomUUID` is missing on plain HTTP beyond loopback. */
export function randomId(bytes = 16) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
}
