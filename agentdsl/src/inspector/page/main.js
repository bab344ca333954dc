// A saved page has its run inside it. Any other asks the server that it came from.

import { byId } from "./dom.js";
import { Feed } from "./live.js";
import { replay } from "./replay.js";
import { View } from "./view.js";

const savedRun = byId("run").textContent;
if (savedRun) replay(new View(), JSON.parse(savedRun));
else new Feed(new View()).run();
