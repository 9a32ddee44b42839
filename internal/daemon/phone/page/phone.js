// The page may be on plain HTTP or in WeChat's browser, where the clipboard and share APIs are missing.
"use strict";

// copyBySelection works without the clipboard API. It must run during the tap.
function copyBySelection(text) {
  // A read-only field does not raise the keyboard.
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "hidden" });
  document.body.append(field);
  field.select();
  field.setSelectionRange(0, field.value.length);
  const isCopied = document.execCommand("copy");
  field.remove();
  return isCopied;
}

async function copy(text) {
  if (copyBySelection(text)) return true;
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

function setUpCopying() {
  const words = document.getElementById("texts").dataset;
  const buttons = new Map([...document.querySelectorAll("[data-copy]")].map((button) => [button, button.textContent]));
  for (const button of buttons.keys()) {
    button.addEventListener("click", async () => {
      const source = document.getElementById(button.dataset.copy);
      const isCopied = await copy(source.textContent);
      // Only one text is on the clipboard, so only one button says so.
      for (const [other, label] of buttons) {
        other.textContent = label;
        other.classList.remove("done");
      }
      button.textContent = document.getElementById("status").textContent = isCopied ? words.done : words.failed;
      button.classList.toggle("done", isCopied);
      button.focus({ preventScroll: true });
      if (!isCopied) getSelection().selectAllChildren(source);
    });
  }
}

// A phone's browser holds shared files in memory, so larger ones are left to a download.
const maxSharedBytes = 200e6;

function setUpSharing() {
  const button = document.getElementById("share");
  const label = button.textContent;
  const sources = [...document.querySelectorAll("[data-file]")].map((element) => element.dataset);
  const sample = new File([""], "01.jpg", { type: "image/jpeg" });
  const bytes = sources.reduce((sum, { size }) => sum + Number(size), 0);
  if (!navigator.canShare?.({ files: [sample] }) || bytes > maxSharedBytes) return;

  async function download({ file }) {
    const response = await fetch(file);
    if (!response.ok) throw new Error(response.statusText);
    const blob = await response.blob();
    return new File([blob], file, { type: blob.type });
  }

  let files;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const wasLoaded = files !== undefined;
    button.disabled = true;
    button.textContent = button.dataset.loading;
    try {
      files ??= await Promise.all(sources.map(download));
      await navigator.share({ files });
      button.textContent = label;
    } catch (error) {
      // A browser opens the share sheet only soon after a tap, and a slow download takes longer.
      const needsNewTap = error.name === "NotAllowedError" && !wasLoaded;
      if (error.name === "AbortError") button.textContent = label;
      else button.textContent = needsNewTap ? button.dataset.again : button.dataset.failed;
    }
    button.disabled = false;
  });
}

setUpCopying();
setUpSharing();
