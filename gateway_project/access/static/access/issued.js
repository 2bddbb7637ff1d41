// Makes a reload fetch the empty form. Posting it again so soon would count as a double click, and show the key.
history.replaceState(null, "", location.href);
