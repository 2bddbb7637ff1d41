document.getElementById("run").addEventListener("submit", ({ submitter }) => {
  submitter.textContent = submitter.dataset.busy;
  submitter.disabled = true;
});
