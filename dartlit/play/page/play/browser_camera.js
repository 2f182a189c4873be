// This browser's own camera, whose frames go to the server for as long as it is among the chosen ones.

import { request, sleep } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { remember, remembered } from "./state.js";

const FRAME_MS = 125;
const RETRY_MS = 3000;
const QUALITY = 0.9;
const CAUSES = {
  NotAllowedError: "This browser may not use its camera. Allow it, beside the page's address.",
  NotFoundError: "This browser has no camera.",
  NotReadableError: "Another program is using this browser's camera.",
  OverconstrainedError: "The camera that was chosen in this browser is gone. Choose again under Set-up.",
};

const browserId = remembered("camera") ?? remember("camera", crypto.getRandomValues(new Uint32Array(2)).join("-"));
export const BROWSER_CAMERA = `browser:${browserId}`;
let [isWanted, isRunning] = [false, false];

async function openCamera() {
  // Without `exact`, a browser opens whichever camera suits the other wishes best.
  const lens = remembered("lens") ? { deviceId: { exact: remembered("lens") } } : { facingMode: "environment" };
  return navigator.mediaDevices.getUserMedia({ video: { ...lens, width: 1920, height: 1080 } }).catch((error) => {
    if (error.name === "OverconstrainedError") remember("lens", null);
    throw new Error(CAUSES[error.name] ?? `This browser's camera did not start: ${error.message}`);
  });
}

const closeCamera = (stream) => stream.getTracks().forEach((track) => track.stop());

/** So that the user is asked, and told of a failure, before the server waits for frames. */
export const tryCamera = () => openCamera().then(closeCamera);

export const lenses = async () => (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");

async function sendFrames() {
  const [lens, stream] = [remembered("lens"), await openCamera()];
  const [video, canvas] = [Object.assign(h("video", { playsinline: true }), { muted: true, srcObject: stream }), h("canvas")];
  try {
    let sentTime = null;
    while (isWanted && stream.active && lens === remembered("lens")) {
      const paced = sleep(FRAME_MS);
      if (video.paused) video.play().catch(() => {});
      // The camera of a hidden or locked page freezes, and its last frame must not pass for a live one.
      if (!video.videoWidth || stream.getVideoTracks()[0].muted || video.currentTime === sentTime) {
        await paced;
        continue;
      }
      sentTime = video.currentTime;
      Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight }).getContext("2d").drawImage(video, 0, 0);
      const body = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
      // The page says so itself when the server is away.
      if (body) await request(`frames/${browserId}`, { method: "POST", body }).catch(() => {});
      await paced;
    }
  } finally {
    closeCamera(stream);
  }
}

export function followCamera({ cameras }) {
  isWanted = cameras.some(({ id }) => id === BROWSER_CAMERA);
  if (!isWanted || isRunning) return;
  isRunning = true;
  // One of this browser's tabs sends, and another takes over when it is closed.
  navigator.locks.request("dartlit.camera", async () => {
    while (isWanted) await sendFrames().catch((error) => (toast(error.message), sleep(RETRY_MS)));
    isRunning = false;
  });
}
