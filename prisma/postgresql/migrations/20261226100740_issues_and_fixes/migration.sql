-- CreateTable
CREATE TABLE "Issue" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "labelled" BOOLEAN NOT NULL,
    "openedAt" TIMESTAMP(3) NOT NULL,
    "closedAt" TIMESTAMP(3),
    "closedAs" TEXT,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "events" JSONB NOT NULL,
    "signs" JSONB,

    CONSTRAINT "Issue_pkey" PRIMARY KEY ("repo","number")
);

-- CreateTable
CREATE TABLE "LinkedPull" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "openedAt" TIMESTAMP(3) NOT NULL,
    "closedAt" TIMESTAMP(3),
    "mergedAt" TIMESTAMP(3),
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "mentions" JSONB NOT NULL,

    CONSTRAINT "LinkedPull_pkey" PRIMARY KEY ("repo","number")
);

-- CreateTable
CREATE TABLE "ErrorLink" (
    "errorId" TEXT NOT NULL,
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "reason" TEXT NOT NULL,

    CONSTRAINT "ErrorLink_pkey" PRIMARY KEY ("errorId","repo","number")
);

-- CreateTable
CREATE TABLE "GitHubReading" (
    "repo" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "since" TIMESTAMP(3),
    "cursor" TIMESTAMP(3),
    "readAt" TIMESTAMP(3),
    "problem" TEXT,

    CONSTRAINT "GitHubReading_pkey" PRIMARY KEY ("repo","subject")
);
