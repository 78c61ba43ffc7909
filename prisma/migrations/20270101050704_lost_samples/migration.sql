-- The samples are taken again.
DROP TABLE "ErrorSample";
CREATE TABLE "ErrorSample" (
    "errorId" TEXT NOT NULL PRIMARY KEY,
    "at" DATETIME NOT NULL,
    "failureId" INTEGER,
    "words" TEXT NOT NULL,
    "rootId" TEXT NOT NULL,
    "isCompared" BOOLEAN NOT NULL,
    CONSTRAINT "ErrorSample_failureId_fkey" FOREIGN KEY ("failureId") REFERENCES "Failure" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE INDEX "ErrorSample_at_idx" ON "ErrorSample"("at");
CREATE INDEX "ErrorSample_failureId_idx" ON "ErrorSample"("failureId");
CREATE INDEX "ErrorSample_rootId_isCompared_idx" ON "ErrorSample"("rootId", "isCompared");
