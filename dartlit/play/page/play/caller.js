// Calls the score aloud, on the pages that ask for it.

import { toast } from "../shared/dialogs.js";
import { button } from "../shared/dom.js";
import { remember, remembered } from "./state.js";
import { resultOf } from "./visits.js";

let [heard, maySpeak] = [null, false];

// Other voices send the words to their maker's server.
const localVoice = () => {
  const voices = window.speechSynthesis?.getVoices().filter((voice) => voice.localService) ?? [];
  return voices.find((voice) => voice.lang.startsWith("en")) ?? voices[0];
};
// Browsers load their voices when first asked.
localVoice();

const isOn = () => remembered("caller", false);

function say(words) {
  const voice = localVoice();
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { voice }));
  return Boolean(voice);
}

export const needsTap = () => isOn() && !maySpeak && Boolean(localVoice());

// iOS lets a page speak only once it has spoken at a tap.
addEventListener("click", () => needsTap() && (maySpeak = say("")));

const spoken = (segment) => ({ DB: "Bull", B: "25", 0: "No score" })[segment] ?? segment.replace("D", "Double ").replace("T", "Treble ");

function endOf(game, visit) {
  const { name, legs } = game.players[visit.player];
  const prize = game.winner !== null ? "match" : legs === game.rules.legs ? "set" : "leg";
  return visit.won ? `Game shot, and the ${prize}, ${name}` : visit.bust && "Bust";
}

function nextUp(game) {
  const { name, score } = game.players[game.visits.at(-1).player];
  return game.winner === null && (game.checkout.length ? `${name}, you require ${score}` : name);
}

function wordsFor(game, earlier) {
  const [visit, ended, before] = [game.visits.at(-1), game.visits.at(-2), earlier.visits.at(-1)];
  if (game.last_move === "pass") return nextUp(game);
  if (game.last_move === "total" && ended.index === before.index) return [endOf(game, ended) || String(ended.points), nextUp(game)].filter(Boolean).join(". ");
  const isSameVisit = visit.index === before.index;
  if (game.last_move !== "add" || visit.counted <= (isSameVisit ? before.counted : 0)) return null;
  const scored = visit.for_average > (isSameVisit ? before.for_average : 0);
  const dart = scored ? spoken(visit.darts.at(-1).segment) : "No score";
  return endOf(game, visit) || (game.darts_left ? dart : `${dart}. That's ${resultOf(game, visit)}`);
}

export function call(game) {
  const words = game && heard?.id === game.id && game.moves > heard.moves && isOn() && wordsFor(game, heard);
  heard = game;
  if (words) say(words);
}

export function callerSwitch() {
  const toggle = ({ currentTarget }) => {
    if (!isOn() && !(maySpeak = say("Game on"))) return toast("This browser has no voice that works offline.");
    currentTarget.ariaPressed = remember("caller", !isOn());
  };
  return button("Call aloud", toggle, { "aria-pressed": String(isOn()), class: "small" });
}
