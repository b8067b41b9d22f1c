// Trades a link's code for a place of this browser's own, and leads back there from the page's plain address.
// Storage, unlike a cookie, belongs to one port.
async function enter() {
  if (location.pathname === "/sign-in" && location.hash) {
    const reply = await fetch("/sign-in", { method: "POST", body: location.hash.slice(1) });
    const answer = await reply.text();
    if (!reply.ok) throw new Error(answer);
    localStorage.setItem("place", answer);
    location.replace(answer);
    return;
  }
  const place = localStorage.getItem("place");
  if (place === location.pathname) localStorage.removeItem("place"); // its session is over
  else if (place) location.replace(place + location.hash);
}

function tryToEnter() {
  enter().catch((error) => (document.getElementById("problem").textContent = `Not signed in: ${error.message}`));
}

addEventListener("hashchange", tryToEnter);
tryToEnter();
