// Prints the first event that an EventSource gets. Arguments: URL, HTTP version, CA file.
const { EventSource } = require("eventsource");
const undici = require("undici7");

const [url, version, caFile] = process.argv.slice(2);
const connect = { ca: require("node:fs").readFileSync(caFile) };
const dispatcher = new undici.Agent({ allowH2: version === "2", connect });
const fetch = (to, options) => undici.fetch(to, { ...options, dispatcher });

const source = new EventSource(url, { fetch });
source.onmessage = (event) => {
  console.log(event.data);
  process.exit(0);
};
source.onerror = (error) => {
  if (source.readyState === EventSource.CLOSED) console.error("gave up:", error.message);
};
