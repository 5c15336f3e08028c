// What each control does.
import { downloadScores, downloadTemplate, scoreFile, scoreNewFile } from "./batch.js";
import { toggleMinorBars } from "./chart.js";
import { fill, update } from "./form.js";
import { byId } from "./text.js";

const on = (id, event, action) => byId(id).addEventListener(event, action);

on("patient", "input", update);
on("patient", "submit", (event) => event.preventDefault());
on("typical", "click", () => fill((field) => field.typical));
on("clear", "click", () => fill(() => ""));
on("more", "click", toggleMinorBars);
on("file", "change", scoreNewFile);
// Or choosing a file again, once it is mended, would change nothing.
on("file", "click", () => {
  byId("file").value = "";
});
on("encoding", "change", scoreFile);
on("download", "click", downloadScores);
on("template", "click", downloadTemplate);
update();
scoreFile();
