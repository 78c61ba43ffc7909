-- They lack the words of their errors' titles, and are stored again.
DELETE FROM "ErrorWords";
