package dev.pooled.runtime.rest;

import dev.pooled.TaskRejectedException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;

/** Answers 503 with no details, since the exception's message describes the application's insides. */
public class TaskRejectedMapper implements ExceptionMapper<TaskRejectedException> {

    @Override
    public Response toResponse(TaskRejectedException rejection) {
        return Response.status(Response.Status.SERVICE_UNAVAILABLE).build();
    }
}
