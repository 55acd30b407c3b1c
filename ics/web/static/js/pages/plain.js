import { stayConnected } from "../site.js";

stayConnected();
