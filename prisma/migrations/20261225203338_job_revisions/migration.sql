-- CreateIndex
CREATE INDEX "Job_revision_id_idx" ON "Job"("revision", "id");
