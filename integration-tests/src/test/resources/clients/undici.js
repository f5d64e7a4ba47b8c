// Calls /call?LINE on HTTP/2, for each line of its input.
// Arguments: port, CA file, the package that holds undici.
const [port, caFile, undici] = process.argv.slice(2);
const { Client } = require(undici);

const connect = { ca: require("node:fs").readFileSync(caFile) };
const client = new Client(`https://127.0.0.1:${port}`, { allowH2: true, connect });

async function main() {
  for await (const name of require("node:readline").createInterface(process.stdin)) {
    try {
      const { body } = await client.request({ method: "POST", path: `/call?${name}` });
      console.log(await body.text(), name);
    } catch (error) {
      console.log("failed", name, error.message);
    }
  }
  await client.close();
}

main();
