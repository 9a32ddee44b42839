// A button marked data-copy copies the text of the element that it names. Plain HTTP has no clipboard API, so the selection is the fallback.

for (const button of document.querySelectorAll('[data-copy]')) {
  button.addEventListener('click', async () => {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    const isCopied = document.execCommand('copy') || await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
    if (isCopied) button.textContent = button.dataset.copied;
  });
}
