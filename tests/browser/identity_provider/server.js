// A real OpenID provider on loopback: node server.js PORT SETTINGS_FILE
// The file holds the client and the people. People are read at each sign-in, so a test can change them.
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, file] = process.argv.slice(2);
const settings = () => JSON.parse(readFileSync(file, "utf8"));

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [settings().client],
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["preferred_username", "groups"], email: ["email"] },
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...settings().people[sub] }) }),
});
provider.listen(Number(port), "127.0.0.1");
