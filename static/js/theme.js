// Runs before the first paint, so that a chosen theme never flashes.
for (const name of ["theme", "keys"]) document.documentElement.dataset[name] = localStorage.getItem(`citesift:${name}`) ?? "";
