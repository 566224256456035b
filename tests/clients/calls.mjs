// Prints what the Node SDK makes of the server at the given base URL.
import OpenAI from "openai";

const client = new OpenAI({ baseURL: process.argv[2], apiKey: "sk-test" });
const ask = (content, more) => ({ model: "m", messages: [{ role: "user", content }], ...more });
const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const tools = [{ type: "function", function: { name: "weather", parameters: schema } }];
const response_format = { type: "json_schema", json_schema: { name: "place", schema } };

const results = {
  create: await client.chat.completions.create(ask("Capital?")),
  chunks: [],
  stream: await client.chat.completions.stream(ask("Capital?")).finalChatCompletion(),
  tools: await client.chat.completions.stream(ask("Weather?", { tools })).finalChatCompletion(),
  parse: await client.chat.completions.parse(ask("Capital?", { response_format })),
  responses: await client.responses.create({ model: "m", input: "Capital?" }),
  responsesStream: await client.responses.stream({ model: "m", input: "Capital?" }).finalResponse(),
};
for await (const chunk of await client.chat.completions.create(ask("Capital?", { stream: true }))) {
  results.chunks.push(chunk);
}
console.log(JSON.stringify(results));
