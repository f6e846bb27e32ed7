/** Asks a host's inspector as its page does. */
export async function askHost(host, name: string, args = {}) {
  const response = await fetch(`${host.inspectorUrl}/api/${name}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(args),
  });
  if (!response.ok) throw new Error(await response.text());
  const { value, error } = await response.json();
  if (error !== undefined) throw new Error(error);
  return value;
}
