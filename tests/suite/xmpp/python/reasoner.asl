!greet.

+!greet <- .send("ann@localhost", tell, open).

// These plans apply only if an atom, a string, a boolean and a list each arrive as one.
+price(apple, "ripe", true, P) <- .send("ann@localhost", tell, offer(apple, P * 2)).
-price(Item, _, _, P) <- .send("ann@localhost", untell, offer(Item, P * 2)).
+!add([A, B]) <- .send("ann@localhost", achieve, note(A + B)).

+said(Text)[source(Who)] <- .send(Who, tell, heard(Text, [Text, "x"])).
+!pry <- .send("ann@localhost", tell, secret(1)); .send("ann@localhost", tell, offer(apple, X)).
