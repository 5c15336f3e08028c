// Each field's control, unit, hint and flag, which follow its label.
import { model } from "./data.js";
import { element } from "./text.js";

// The options are: blank, each choice, and perhaps one for anything else.
function choiceControl({ choices, isRequired, takesOthers }) {
  const blank = new Option(isRequired ? "Choose (required)" : "(unknown)", "");
  const options = choices.map((choice) => new Option(choice, choice));
  if (takesOthers) options.push(new Option("(none of these)"));
  return element("select", "", blank, ...options);
}

function numberControl({ limits }) {
  const inputMode = limits[0] >= 0 ? "decimal" : "text"; // a phone's keypad has no minus sign
  return Object.assign(element("input", ""), { type: "text", inputMode, spellcheck: false });
}

export const controls = [...document.querySelectorAll(".fields label")].map((label, index) => {
  const field = model.fields[index];
  const control = (field.isChoice ? choiceControl : numberControl)(field);
  const unit = element("span", "unit", field.unit);
  const remarks = [element("p", "hint quiet", field.hint), element("p", "flag")];
  const described = [unit, ...remarks];
  Object.assign(control, { id: `field-${index}`, required: field.isRequired });
  for (const part of described) part.id = `${control.id}-${part.classList[0]}`;
  control.setAttribute("aria-describedby", described.map(({ id }) => id).join(" "));
  label.htmlFor = control.id;
  // A long name such as resting_blood_pressure may break after an underscore.
  const words = field.label.split(/(?<=_)/);
  label.replaceChildren(...words.flatMap((word) => [element("wbr", ""), word]).slice(1));
  const box = label.parentNode.appendChild(element("div", "field"));
  box.append(
    label,
    element("div", "control", control, unit),
    element("div", "remarks", ...remarks),
  );
  return control;
});
