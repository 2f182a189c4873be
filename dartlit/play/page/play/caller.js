// Calls the score aloud, on the pages that ask for it.

import { button, toast } from "../shared/dom.js";
import { remember, remembered } from "./state.js";

let heard = null;

// Other voices send the words to their maker's server.
const localVoice = () => {
  const voices = window.speechSynthesis?.getVoices().filter((voice) => voice.localService) ?? [];
  return voices.find((voice) => voice.lang.startsWith("en")) ?? voices[0];
};
// Browsers load their voices when first asked.
localVoice();

const spoken = (segment) => ({ DB: "Bull", B: "25", 0: "No score" })[segment] ?? segment.replace("D", "Double ").replace("T", "Treble ");

function wordsFor(game) {
  const visit = game.visits.at(-1);
  const { name, score } = game.players[visit.player];
  if (game.last_move === "turn" && game.winner === null) return game.checkout.length ? `${name}, you require ${score}` : name;
  if (game.last_move !== "dart" || visit.darts.length > visit.counted) return null;
  if (visit.won) return game.winner === null ? `Game shot, and the leg, ${name}` : `Game shot, and the match, ${name}`;
  if (visit.bust) return "Bust";
  const dart = spoken(visit.darts.at(-1).segment);
  return game.darts_left ? dart : `${dart}. That's ${visit.points}`;
}

export function call(game) {
  const isNews = game && heard?.id === game.id && game.moves > heard.moves;
  heard = game;
  const [words, voice] = [isNews && remembered("caller", false) && wordsFor(game), localVoice()];
  if (words && voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { voice }));
}

export function callerSwitch() {
  const toggle = ({ currentTarget }) => {
    const wanted = !remembered("caller", false);
    if (wanted && !localVoice()) return toast("This browser has no voice that works offline.");
    currentTarget.ariaPressed = remember("caller", wanted);
  };
  return button("Call aloud", toggle, { "aria-pressed": String(remembered("caller", false)), class: "small" });
}
