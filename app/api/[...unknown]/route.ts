import { problemResponse } from "@/app/api/problem";

const notFound = () => problemResponse(404, "not-found", "There is no such route. /api/v1/openapi.json lists them.");

export { notFound as DELETE, notFound as GET, notFound as PATCH, notFound as POST, notFound as PUT };
