// A large file takes a while to send, and the browser says little about it.

const form = document.getElementById("upload");
form?.addEventListener("submit", () => {
  form.querySelector("[role=status]").textContent = "Sending…";
});
addEventListener("pageshow", () => form?.querySelector("[role=status]").replaceChildren());
