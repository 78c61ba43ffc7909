-- CreateTable
CREATE TABLE "Issue" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "labelled" BOOLEAN NOT NULL,
    "openedAt" DATETIME NOT NULL,
    "closedAt" DATETIME,
    "closedAs" TEXT,
    "updatedAt" DATETIME NOT NULL,
    "events" JSONB NOT NULL,
    "signs" JSONB,

    PRIMARY KEY ("repo", "number")
);

-- CreateTable
CREATE TABLE "LinkedPull" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "openedAt" DATETIME NOT NULL,
    "closedAt" DATETIME,
    "mergedAt" DATETIME,
    "updatedAt" DATETIME NOT NULL,
    "mentions" JSONB NOT NULL,

    PRIMARY KEY ("repo", "number")
);

-- CreateTable
CREATE TABLE "ErrorLink" (
    "errorId" TEXT NOT NULL,
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "reason" TEXT NOT NULL,

    PRIMARY KEY ("errorId", "repo", "number")
);

-- CreateTable
CREATE TABLE "GitHubReading" (
    "repo" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "since" DATETIME,
    "cursor" DATETIME,
    "readAt" DATETIME,
    "problem" TEXT,

    PRIMARY KEY ("repo", "subject")
);
