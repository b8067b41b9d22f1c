// Addresses are relative, so that a proxy may serve the page under a prefix.

const patience = 8000; // longer than the service waits for its own lock

// ask gives null where a GET finds nothing. An error has the reply's status, if there was one.
export async function ask(path, method = "GET", body = undefined) {
  const reply = await fetch(`${location.origin}${location.pathname}api/v1/${path}`, {
    method, body: JSON.stringify(body), headers: body && { "Content-Type": "application/json" }, signal: AbortSignal.timeout(patience),
  });
  if (reply.status === 404 && method === "GET") return null;
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply.json();
}
